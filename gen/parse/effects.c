/* Proves that code has no effect but on ranges, or names the first thing that it does besides.
 *
 * The walk allows only what it knows. Code may read anything, and may write to what goes away with
 * it: its own variables, and the members of an object that it makes. It may call NVTX, a short list
 * of the standard library's functions for text, and any function whose definition passes the same
 * test. Making an object runs a constructor, a destructor and those of all members and bases, and a
 * call runs its default arguments. Everything else is work, so a gap in this file leaves a range in
 * place and never deletes a user's code.
 *
 * Each function is walked once, and its summary is kept. A function that calls itself counts as
 * work, as does an object whose members nest too deeply, which is why the walk ends. */
#include "parse/effects.h"

static const char text_classes[] = " basic_string basic_string_view allocator char_traits vector "
                                   "array initializer_list ";
static const char readers[] =
    " strlen strcmp strncmp strchr strrchr strstr to_string move forward min max size empty "
    "__builtin_expect __builtin_strlen __builtin_is_constant_evaluated is_constant_evaluated "
    "operator+ operator== operator!= ";
/* These write through their first argument alone. */
static const char writers[] =
    " snprintf sprintf vsnprintf vsprintf memset memcpy strcpy strncpy strcat __builtin_va_start "
    "__builtin_c23_va_start __builtin_va_end __builtin_va_copy ";
static const char accessors[] = " data c_str size begin end operator[] front back ";

enum { MOST_NESTED = 5 };

struct walk {
    struct prover *prover;
    CXCursor function;    /* the null cursor for the statements that would be removed */
    struct extent extent; /* of those */
    unsigned depth;       /* of members and bases, since a template may derive from itself */
};

/* For code that only a template's arguments could make work: it may be passed over, but not
 * removed. */
static void note_doubt(struct summary *summary, const char *work)
{
    summary->work = summary->work ? summary->work : work;
}

static void note_work(struct summary *summary, const char *work)
{
    note_doubt(summary, work);
    summary->is_busy = true;
}

/* Adds code that runs instead of what the summary has so far. */
static void add_alternative(struct summary *summary, struct summary other)
{
    note_doubt(summary, other.work);
    summary->effects |= other.effects;
    summary->writes |= other.writes;
    summary->writes_this |= other.writes_this;
    summary->is_busy |= other.is_busy || other.effects;
    summary->is_unresolved |= other.is_unresolved;
    summary->returns |= other.returns;
    each (callee, other.callees)
        push(&summary->callees, *callee);
}

static void add(struct summary *summary, struct summary next)
{
    if (summary->effects & OPENS && next.effects & OPENS && !summary->returns)
        note_work(summary, "opens a second range");
    if (summary->effects & CLOSES && next.effects & CLOSES && !summary->returns)
        note_work(summary, "ends a second range");
    add_alternative(summary, next);
    if (summary->effects & MARKS && summary->effects != MARKS)
        note_work(summary, "makes a mark");
}

static bool is_foreign(const struct prover *prover, CXCursor declaration)
{
    return equal(space_of(declaration), "Kokkos") ||
           (clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
            !is_own(prover->parser, declaration));
}

static bool is_indirect(CXType type)
{
    return clang_getPointeeType(clang_getCanonicalType(type)).kind != CXType_Invalid;
}

static bool is_reference(CXType type)
{
    return is_indirect(type) && clang_getCanonicalType(type).kind != CXType_Pointer;
}

static bool is_array(CXCursor expression)
{
    CXCursor declaration = clang_getCursorReferenced(expression);
    return declaration.kind != CXCursor_ParmDecl &&
           clang_getArrayElementType(clang_getCanonicalType(clang_getCursorType(expression)))
                   .kind != CXType_Invalid;
}

/* A standard string or container whose elements run no code of the user's. */
static bool is_text_class(CXCursor class, CXType type)
{
    CXType element = clang_getCanonicalType(
        clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 0));
    return equal(space_of(class), "std") && is_one_of(name_of(class), text_classes) &&
           element.kind >= CXType_FirstBuiltin && element.kind <= CXType_LongDouble;
}

static bool is_text(CXCursor expression)
{
    CXType type = clang_getCursorType(expression);
    return !is_null(class_of_type(type)) && is_text_class(class_of_type(type), type);
}

enum owner { OWNED, OF_THIS, SHARED };

static enum owner owner_of_target(const struct walk *walk, CXCursor pointer);

static enum owner owner_of_variable(const struct walk *walk, CXCursor variable)
{
    CXType type = clang_getCursorType(variable);
    if ((variable.kind != CXCursor_VarDecl && variable.kind != CXCursor_ParmDecl) ||
        is_reference(type))
        return SHARED;
    /* A function may keep a handle of NVTX's, of which nothing else can make anything. */
    if (is_function(clang_getCursorSemanticParent(variable)) &&
        is_one_of(name_of(class_of_type(clang_getPointeeType(clang_getCanonicalType(type)))),
                  " nvtxDomainRegistration_st nvtxStringRegistration_st "))
        return OWNED;
    if (clang_Cursor_hasVarDeclGlobalStorage(variable) == 1)
        return SHARED;
    struct extent extent = walk->extent;
    unsigned offset;
    const struct file *file =
        file_at(walk->prover->parser, clang_getCursorLocation(variable), &offset);
    if (!is_null(walk->function)) /* a lambda does not own what it captures */
        return clang_equalLocations(
                   clang_getCursorLocation(clang_getCursorSemanticParent(variable)),
                   clang_getCursorLocation(walk->function))
                   ? OWNED
                   : SHARED;
    return file && extent.start <= offset && offset < extent.end ? OWNED : SHARED;
}

/* Whose memory an expression names. */
static enum owner owner_of(const struct walk *walk, CXCursor place)
{
    if (is_null(place))
        return OF_THIS;
    place = bare(place);
    CXCursor named = clang_getCursorReferenced(place);
    cursors operands = operands_of(place);
    if (place.kind == CXCursor_DeclRefExpr)
        return owner_of_variable(walk, named);
    if (place.kind == CXCursor_ArraySubscriptExpr && operands.count)
        return owner_of_target(walk, operands.items[0]);
    if (place.kind == CXCursor_CallExpr)
        return named.kind == CXCursor_Constructor ? OWNED : SHARED;
    if (place.kind != CXCursor_MemberRefExpr || named.kind != CXCursor_FieldDecl ||
        is_reference(clang_getCursorType(named)))
        return SHARED;
    if (!operands.count)
        return OF_THIS;
    return is_indirect(clang_getCursorType(operands.items[0]))
               ? owner_of_target(walk, operands.items[0])
               : owner_of(walk, operands.items[0]);
}

/* Whose memory a pointer leads to. */
static enum owner owner_of_target(const struct walk *walk, CXCursor pointer)
{
    struct invocation call;
    pointer = bare(pointer);
    if (pointer.kind == CXCursor_CXXThisExpr)
        return OF_THIS;
    if (pointer.kind == CXCursor_UnaryOperator && operation_of(pointer) == TAKES_ADDRESS)
        return owner_of(walk, first_child(pointer));
    if (read_invocation(pointer, &call) && equal(call.name, "data") && !is_null(call.object) &&
        is_text(call.object))
        return owner_of(walk, call.object);
    return is_array(pointer) ? owner_of(walk, pointer) : SHARED;
}

static void note_write(const struct walk *walk, struct summary *summary, CXCursor place,
                       enum owner owner)
{
    if (owner == OF_THIS && !is_null(walk->function)) {
        summary->writes_this = true;
    } else if (owner != OWNED) {
        while (!is_null(place) && !*name_of(place) && operands_of(place).count)
            place = operands_of(place).items[0];
        note_work(summary, format("changes %s", *name_of(place) ? name_of(place) : "its object"));
        summary->writes = true;
    }
}

static struct summary walk_code(const struct walk *walk, CXCursor cursor);
static struct summary walk_call(const struct walk *walk, const struct invocation *call);

const struct primitive *primitive_of(const struct invocation *call)
{
    CXCursor callee =
        is_null(call->class) && call->callees.count ? *call->callees.items : call->class;
    if (is_null(callee) || is_class(clang_getCursorSemanticParent(callee)))
        return NULL;
    return primitive_named(space_of(callee), call->name);
}

bool is_vouched(const struct prover *prover, const struct invocation *call)
{
    CXCursor callee =
        is_null(call->class) && call->callees.count ? *call->callees.items : call->class;
    each (opener, prover->parser->request->openers)
        if (!is_null(callee) && ends_with(*opener, call->name) &&
            ends_with(format("::%s", qualified_name_of(callee)), format("::%s", *opener)))
            return true;
    return starts_with(call->name, STAND_IN);
}

static struct summary run(const struct walk *walk, CXCursor function)
{
    CXCursor definition = definition_of(function);
    if (clang_CXXMethod_isDefaulted(function))
        return (struct summary){.writes_this = starts_with(name_of(function), "operator=")};
    if (is_null(definition))
        return (struct summary){
            .work = format("calls %s", name_of(function)), .is_busy = true, .is_unresolved = true};
    struct summary summary = *summary_of(walk->prover, definition);
    summary.callees = (cursors){0};
    summary.is_unresolved = summary.returns = false;
    push(&summary.callees, definition);
    return summary;
}

static bool is_copy(const struct invocation *call)
{
    return call->callees.count == 1 &&
           (clang_CXXConstructor_isCopyConstructor(*call->callees.items) ||
            clang_CXXConstructor_isMoveConstructor(*call->callees.items));
}

/* Whether a constructor's own initializers, which its summary covers, have this member or base. */
static bool is_initialized(cursors constructors, CXCursor part)
{
    size_t count = 0;
    each (constructor, constructors) {
        cursors children = children_of(definition_of(*constructor));
        bool found = false;
        each (child, children)
            found |=
                part.kind == CXCursor_FieldDecl
                    ? child->kind == CXCursor_MemberRef && equal(name_of(*child), name_of(part))
                    : child->kind == CXCursor_CallExpr &&
                          clang_equalCursors(class_of_type(clang_getCursorType(*child)),
                                             class_of_type(clang_getCursorType(part)));
        count += found;
    }
    return count && count == constructors.count;
}

static struct summary walk_initializer(const struct walk *walk, CXType type, CXCursor initializer)
{
    struct invocation call;
    if (read_initialization(type, initializer, &call))
        return walk_call(walk, &call);
    struct summary summary =
        is_null(initializer) ? (struct summary){0} : walk_code(walk, initializer);
    if (clang_getCanonicalType(type).kind == CXType_Unexposed && is_null(class_of_type(type)))
        note_doubt(&summary, format("makes a %s", take(clang_getTypeSpelling(type))));
    return summary;
}

/* The life of an object: its constructor, its members and bases, and its destructor. */
static struct summary walk_object(const struct walk *walk, const struct invocation *call)
{
    struct summary made = {0}, ended = {0};
    if (walk->depth > MOST_NESTED)
        return (struct summary){.work = format("makes a %s", call->name), .is_busy = true};
    each (constructor, call->callees)
        add_alternative(&made, run(walk, *constructor));
    struct walk inside = {walk->prover, call->class, .depth = walk->depth + 1};
    cursors members = members_of(call->class);
    each (member, members) {
        bool is_field = member->kind == CXCursor_FieldDecl;
        if (member->kind == CXCursor_Destructor)
            ended = run(walk, *member);
        else if ((is_field || member->kind == CXCursor_CXXBaseSpecifier) &&
                 !is_initialized(call->callees, *member))
            add(&made,
                walk_initializer(&inside, clang_getCursorType(*member),
                                 is_field ? initializer_of(*member) : clang_getNullCursor()));
    }
    unsigned opens = made.effects, closes = ended.effects;
    add_alternative(&made, ended);
    made.writes_this = false;
    if (opens & (PUSHES | STARTS) && closes & CLOSES)
        made.effects = HOLDS | (opens & STARTS ? HOLDS_UNIQUE : 0);
    if (is_copy(call) && made.effects) {
        made.effects = 0;
        note_work(&made, "copies a range");
    }
    return made;
}

/* False unless it is one of the standard library's that only read, or write where they are told. */
static bool walk_standard(const struct walk *walk, const struct invocation *call,
                          struct summary *summary)
{
    if (!is_null(call->class))
        return is_text_class(call->class, call->type) || clang_isPODType(call->type);
    CXCursor callee = *call->callees.items, class = clang_getCursorSemanticParent(callee);
    if (is_class(class)) {
        bool reads = clang_CXXMethod_isConst(callee) || is_one_of(call->name, accessors);
        if (!equal(space_of(class), "std") || equal(call->name, "swap") ||
            !(is_one_of(name_of(class), text_classes) || equal(name_of(class), "type_info")))
            return false;
        if (!reads)
            note_write(walk, summary, call->object, owner_of(walk, call->object));
        return reads || is_text(call->object);
    }
    if (is_one_of(call->name, writers) && call->arguments.count) {
        CXCursor target = *call->arguments.items;
        bool is_list = strstr(call->name, "_va_"),
             measures = bare(target).kind == CXCursor_CXXNullPtrLiteralExpr;
        if (!measures)
            note_write(walk, summary, target,
                       is_list ? owner_of(walk, target) : owner_of_target(walk, target));
        return true;
    }
    each (argument, call->arguments) /* a template could call the user's operators */
        if (!is_null(class_of_type(clang_getCursorType(*argument))) && !is_text(*argument) &&
            !is_one_of(call->name, " move forward "))
            return false;
    return is_one_of(call->name, readers);
}

/* What the callee does, apart from its arguments. */
static struct summary walk_callee(const struct walk *walk, const struct invocation *call)
{
    struct summary summary = {0};
    const struct primitive *primitive = primitive_of(call);
    bool makes = !is_null(call->class);
    const char *work =
        makes ? format("makes a %s", qualified_name_of(call->class))
              : format("calls %s",
                       *call->name ? call->name : "a function that a template's arguments choose");
    if (primitive)
        return (struct summary){.effects = is_copy(call) ? 0 : primitive->effects};
    if (!makes && !call->callees.count)
        return (struct summary){.work = work,
                                .is_busy =
                                    is_null(call->object) ||
                                    !is_one_of(call->name, " size empty data length extent "),
                                .is_unresolved = true};
    CXCursor callee = makes ? call->class : *call->callees.items;
    if (equal(space_of(callee), "nvtx3")) /* attributes, names and domains */
        return (struct summary){.work = strstr(qualified_name_of(callee), "range") ? work : NULL};
    if (is_foreign(walk->prover, callee) || starts_with(call->name, "__builtin_")) {
        if (!walk_standard(walk, call, &summary))
            note_work(&summary, work);
        return summary;
    }
    if (makes)
        summary = walk_object(walk, call);
    for (size_t i = 0; !makes && i < call->callees.count; i++) {
        add_alternative(&summary, run(walk, call->callees.items[i]));
        if (clang_CXXMethod_isVirtual(call->callees.items[i]))
            note_work(&summary, work);
    }
    if (summary.writes_this) {
        summary.writes_this = false;
        bool is_pointer = !is_null(call->object) && is_indirect(clang_getCursorType(call->object));
        note_write(walk, &summary, call->object,
                   is_pointer ? owner_of_target(walk, call->object) : owner_of(walk, call->object));
    }
    if (summary.work && !summary.effects)
        summary.work = work;
    return summary;
}

static struct summary walk_call(const struct walk *walk, const struct invocation *call)
{
    struct summary summary = {0}, callee = walk_callee(walk, call);
    if (is_vouched(walk->prover, call)) {
        bool is_macro = starts_with(call->name, STAND_IN);
        unsigned assumed = is_null(call->class) ? effects_by_manual(call->name, !is_macro) : HOLDS;
        bool is_clear = is_null(call->class) ? callee.effects & ~MARKS : callee.effects & HOLDS;
        callee = (struct summary){.effects = is_copy(call) ? 0
                                             : is_clear    ? callee.effects & ~MARKS
                                                           : assumed};
    }
    if (!is_null(call->object))
        add(&summary, walk_code(walk, call->object));
    each (argument, call->arguments)
        add(&summary, walk_code(walk, *argument));
    each (function, call->callees) {
        cursors parameters = parameters_of(*function);
        for (size_t i = 0; i < parameters.count && !is_foreign(walk->prover, *function); i++)
            if ((i >= call->arguments.count || is_default_argument(call->arguments.items[i])) &&
                !is_null(initializer_of(parameters.items[i])))
                add(&summary, walk_code(walk, initializer_of(parameters.items[i])));
    }
    add(&summary, callee);
    return summary;
}

/* An object that a block's statement makes ends in that block, and so does its range. */
static struct summary walk_block(const struct walk *walk, CXCursor block)
{
    struct summary summary = {0};
    cursors statements = children_of(block);
    each (statement, statements) {
        struct summary one = walk_code(walk, *statement);
        struct invocation call;
        if (one.effects & HOLDS && (statement->kind == CXCursor_DeclStmt ||
                                    (read_invocation(bare(*statement), &call) &&
                                     (!is_null(call.class) || starts_with(call.name, STAND_IN))))) {
            one.effects &= ~(unsigned)(HOLDS | HOLDS_UNIQUE);
            note_work(&one, "opens a second range");
        }
        add(&summary, one);
    }
    return summary;
}

/* The keyword of a statement or an expression that is work by itself, or null. */
static const char *forbidden_word(const struct walk *walk, CXCursor cursor)
{
    bool is_outermost = is_null(walk->function); /* where a jump leaves the caller's code */
    switch (cursor.kind) {
    case CXCursor_CXXThrowExpr:
        return "throw";
    case CXCursor_CXXNewExpr:
        return "new";
    case CXCursor_CXXDeleteExpr:
        return "delete";
    case CXCursor_GCCAsmStmt:
    case CXCursor_MSAsmStmt:
        return "asm";
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
        return "goto";
    case CXCursor_ReturnStmt:
        return is_outermost ? "return" : NULL;
    case CXCursor_BreakStmt:
        return is_outermost ? "break" : NULL;
    case CXCursor_ContinueStmt:
        return is_outermost ? "continue" : NULL;
    case CXCursor_LabelStmt:
        return "label";
    default:
        return NULL;
    }
}

static struct summary walk_variable(const struct walk *walk, CXCursor variable)
{
    struct summary summary =
        walk_initializer(walk, clang_getCursorType(variable), initializer_of(variable));
    if (has_child(variable, CXCursor_UnexposedAttr, NULL) &&
        strstr(printed_head(variable), "cleanup"))
        note_work(&summary, "has a 'cleanup'");
    return summary;
}

static void note_assignment(const struct walk *walk, struct summary *summary, CXCursor cursor)
{
    cursors operands = operands_of(cursor);
    if (!operands.count)
        return;
    note_write(walk, summary, operands.items[0], owner_of(walk, operands.items[0]));
    if (operands.count == 2 && equal(name_of(bare(operands.items[1])), "nvtxDomainCreateA")) {
        CXCursor variable = clang_getCursorReferenced(bare(operands.items[0]));
        CXCursor *value = NEW(CXCursor);
        *value = operands.items[1];
        *slot_for(&walk->prover->handles, clang_getCanonicalCursor(variable)) = value;
    }
}

/* Built-in atomics and va_arg are expressions that libclang does not expose. So are conversions,
 * constants and lists, which have one operand or no type. */
static bool is_hidden_operation(CXCursor cursor)
{
    cursors operands = cursor.kind == CXCursor_UnexposedExpr ? operands_of(cursor) : (cursors){0};
    return operands.count > 1 && is_indirect(clang_getCursorType(operands.items[0])) &&
           clang_getCursorType(cursor).kind != CXType_Invalid;
}

/* In a template, an operator on objects looks like a built-in one. */
static bool may_be_overloaded(CXCursor cursor)
{
    if (operation_of(cursor) == ASSIGNS) { /* only its left operand's class can have it */
        CXType target = clang_getCursorType(first_child(cursor));
        if (!is_dependent(target) && is_null(class_of_type(target)))
            return false;
    }
    return (cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_UnaryOperator) &&
           clang_getCursorType(cursor).kind == CXType_Dependent;
}

static bool is_literal(CXCursor condition)
{
    return bare(condition).kind == CXCursor_IntegerLiteral ||
           bare(condition).kind == CXCursor_CXXBoolLiteralExpr;
}

static struct summary walk_code(const struct walk *walk, CXCursor cursor)
{
    struct summary summary = {0};
    struct invocation call;
    if (cursor.kind == CXCursor_VarDecl)
        return walk_variable(walk, cursor);
    if (cursor.kind == CXCursor_CompoundStmt)
        return walk_block(walk, cursor);
    if (read_invocation(cursor, &call))
        return walk_call(walk, &call);
    if (cursor.kind == CXCursor_UnaryExpr ||
        (!clang_isExpression(cursor.kind) && !clang_isStatement(cursor.kind)))
        return summary; /* sizeof, types and attributes run nothing */
    if (forbidden_word(walk, cursor))
        note_work(&summary, format("has a '%s'", forbidden_word(walk, cursor)));
    if (is_hidden_operation(cursor) ||
        (clang_isStatement(cursor.kind) && cursor.kind > CXCursor_DeclStmt))
        note_work(&summary, "has code that nvgen cannot follow");
    /* T(x). In the statement itself, it converts a value of the name, which show= keeps. */
    if (cursor.kind == CXCursor_CallExpr && is_dependent(clang_getCursorType(cursor)) &&
        (operands_of(cursor).count != 1 || !is_null(walk->function)))
        note_doubt(&summary,
                   format("makes a %s", take(clang_getTypeSpelling(clang_getCursorType(cursor)))));
    enum operation operation = operation_of(cursor);
    if (may_be_overloaded(cursor) && !(operation == ADDS && is_null(walk->function)))
        note_doubt(&summary, "has an operator that a template's arguments choose");
    if (operation == ASSIGNS || operation == MODIFIES)
        note_assignment(walk, &summary, cursor);
    bool chooses = cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_ConditionalOperator;
    cursors children = children_of(cursor);
    each (child, children)
        if (cursor.kind != CXCursor_LambdaExpr || clang_isExpression(child->kind))
            (chooses ? add_alternative : add)(&summary, walk_code(walk, *child));
    summary.returns |= cursor.kind == CXCursor_ReturnStmt;
    if (cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
        cursor.kind == CXCursor_CXXForRangeStmt ||
        (cursor.kind == CXCursor_DoStmt && children.count &&
         !is_literal(children.items[children.count - 1])))
        note_work(&summary, "has a loop"); /* it may wait for something */
    return summary;
}

static bool has_error(const struct prover *prover, CXCursor definition)
{
    unsigned offset;
    const struct file *file = file_at(prover->parser, clang_getCursorLocation(definition), &offset);
    const offsets *errors = file ? map_get(&prover->errors, file->source.real_path) : NULL;
    if (!errors)
        return false;
    struct extent extent = extent_in(prover->parser, file, definition);
    each (error, *errors)
        if (extent.start <= *error && *error <= extent.end)
            return true;
    return false;
}

const struct summary *summary_of(struct prover *prover, CXCursor definition)
{
    void **slot = slot_for(&prover->summaries, definition);
    if (*slot)
        return *slot;
    struct summary *kept = *slot = NEW(struct summary), summary = {0};
    note_work(kept, "calls itself");
    struct walk walk = {.prover = prover, .function = definition};
    cursors children = children_of(definition);
    each (child, children)
        if (child > children.items && child[-1].kind == CXCursor_MemberRef)
            add(&summary,
                walk_initializer(&walk, clang_getCursorType(clang_getCursorReferenced(child[-1])),
                                 *child));
        else if (child->kind != CXCursor_ParmDecl)
            add(&summary, walk_code(&walk, *child));
    if (has_error(prover, definition))
        note_work(&summary, "has code that clang cannot compile here");
    if (summary.effects & (PUSHES | STARTS) && summary.effects & CLOSES) {
        summary.effects = 0; /* the range is its own */
        note_work(&summary, "opens a second range");
    }
    *kept = summary;
    return kept;
}

struct summary summarize(struct prover *prover, cursors code, struct extent extent)
{
    struct summary summary = {0};
    struct walk walk = {prover, clang_getNullCursor(), .extent = extent};
    each (cursor, code)
        add(&summary, walk_code(&walk, *cursor));
    return summary;
}
