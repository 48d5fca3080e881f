/* Proves that code has no effect but on ranges, or names the first thing that it does besides.
 *
 * The walk allows only what it knows. Code may read anything, and may write to what goes away with
 * it: its own variables, and the members of an object that it makes. It may call what known.h
 * lists, and any function whose definition passes the same test. Making an object runs a
 * constructor, a destructor and those of all members and bases, and a call runs its default
 * arguments. Everything else is work, so a gap in this file leaves a range in place and never
 * deletes a user's code.
 *
 * Each function is walked once, and its summary is kept. A function that calls itself counts as
 * work, as does an object whose members nest too deeply, which is why the walk ends. */
#include "parse/effects.h"

#include "parse/hidden.h"
#include "parse/known.h"
#include "parse/owners.h"

enum { MOST_NESTED = 5 };

struct walk {
    struct prover *prover;
    struct holder holder;
    unsigned depth; /* of members and bases, since a template may derive from itself */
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

/* With `is_pointer`, what is written is the place's target. */
static void note_write(const struct walk *walk, struct summary *summary, CXCursor place,
                       bool is_pointer)
{
    enum owner owner = (is_pointer ? owner_of_target : owner_of)(&walk->holder, place);
    if (owner == OF_THIS && !is_null(walk->holder.function)) {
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

static void note_specialization(const struct walk *walk, struct summary *summary, CXCursor used)
{
    if (has_specialization(&walk->prover->rivals, used))
        note_doubt(summary, format("may use a specialization of %.*s",
                                   (int)strcspn(name_of(used), "<"), name_of(used)));
}

static struct summary run(const struct walk *walk, CXCursor function)
{
    CXCursor definition = definition_of(function);
    if (clang_CXXMethod_isDefaulted(function) && copies_by_own_code(function))
        return (struct summary){.work = "copies a member by its own code", .is_busy = true};
    if (clang_CXXMethod_isDefaulted(function))
        return (struct summary){.writes_this = starts_with(name_of(function), "operator=")};
    if (is_null(definition))
        return (struct summary){
            .work = format("calls %s", name_of(function)), .is_busy = true, .is_unresolved = true};
    struct summary summary = *summary_of(walk->prover, definition);
    summary.callees = (cursors){0};
    summary.is_unresolved = summary.returns = false;
    push(&summary.callees, definition);
    if (is_weak(definition))
        note_work(&summary, format("calls %s, which is weak", name_of(function)));
    note_specialization(walk, &summary, function);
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

static void note_conversion(struct summary *summary, CXCursor value, CXType to)
{
    if (may_convert(value, to))
        note_doubt(summary, format("converts a %s",
                                   take(clang_getTypeSpelling(clang_getCursorType(value)))));
}

static struct summary walk_initializer(const struct walk *walk, CXType type, CXCursor initializer)
{
    struct invocation call;
    if (read_initialization(type, initializer, &call))
        return walk_call(walk, &call);
    struct summary summary =
        is_null(initializer) ? (struct summary){0} : walk_code(walk, initializer);
    note_conversion(&summary, initializer, type);
    if (is_template_parameter(type))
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
    struct walk inside = {walk->prover, {.function = call->class}, walk->depth + 1};
    cursors members = members_of(call->class);
    each (member, members) {
        bool is_field = member->kind == CXCursor_FieldDecl;
        if (member->kind == CXCursor_Destructor)
            ended = run(walk, *member);
        else if ((is_field || member->kind == CXCursor_CXXBaseSpecifier ||
                  clang_Cursor_isAnonymousRecordDecl(*member)) &&
                 !is_initialized(call->callees, *member))
            add(&made,
                walk_initializer(&inside, clang_getCursorType(*member),
                                 is_field ? initializer_of(*member) : clang_getNullCursor()));
    }
    unsigned opens = made.effects, closes = ended.effects;
    add_alternative(&made, ended);
    note_specialization(walk, &made, call->class);
    made.writes_this = false;
    if (opens & (PUSHES | STARTS) && closes & CLOSES)
        made.effects = HOLDS | (opens & STARTS ? HOLDS_UNIQUE : 0);
    if (is_copy(call) && made.effects) {
        made.effects = 0;
        note_work(&made, "copies a range");
    }
    return made;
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
    if (primitive && is_imitation(walk->prover->parser, call) && run(walk, callee_of(call)).work)
        return (struct summary){.effects = primitive->effects,
                                .work = "has a definition of the library's own",
                                .is_busy = true};
    if (primitive)
        return (struct summary){.effects = is_copy(call) ? 0 : primitive->effects};
    if (!makes && !call->callees.count)
        return (struct summary){.work = work,
                                .is_busy =
                                    is_null(call->object) ||
                                    !is_one_of(call->name, " size empty data length extent "),
                                .is_unresolved = true};
    CXCursor callee = callee_of(call);
    if (equal(space_of(callee), "nvtx3")) /* attributes, names and domains */
        return (struct summary){.work = strstr(qualified_name_of(callee), "range") &&
                                                !is_optional_range(callee)
                                            ? work
                                            : NULL};
    if (is_foreign(walk->prover->parser, callee) || starts_with(call->name, "__builtin_")) {
        struct standard_call standard = read_standard_call(call);
        if (standard.writes)
            note_write(walk, &summary, standard.place, standard.is_pointer);
        if (!standard.is_known)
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
    if (has_other_overload(&walk->prover->rivals, call))
        note_doubt(&summary, work);
    if (summary.writes_this) {
        summary.writes_this = false;
        note_write(walk, &summary, call->object, is_indirect(clang_getCursorType(call->object)));
    }
    if (summary.work && !summary.effects)
        summary.work = work;
    return summary;
}

static struct summary walk_call(const struct walk *walk, const struct invocation *call)
{
    struct summary summary = {0}, callee = walk_callee(walk, call);
    if (is_vouched(walk->prover->parser, call)) {
        bool is_macro = starts_with(call->name, STAND_IN);
        const char *name = call->name + (is_macro ? strlen(STAND_IN) : 0);
        unsigned assumed =
            is_null(call->class)
                ? effects_by_pairing(walk->prover->pairings, name, !is_macro, call->arguments.count)
                : HOLDS;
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
        for (size_t i = 0;
             i < parameters.count && i < call->arguments.count && !is_null(walk->holder.function);
             i++)
            note_conversion(&summary, call->arguments.items[i],
                            clang_getCursorType(parameters.items[i]));
        for (size_t i = 0; i < parameters.count && !is_foreign(walk->prover->parser, *function);
             i++)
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
    static const struct {
        const char *word;
        enum CXCursorKind kind;
        bool stays_in_function; /* it is work only where it leaves the user's own code */
    } all[] = {
        {"throw", CXCursor_CXXThrowExpr, false},
        {"new", CXCursor_CXXNewExpr, false},
        {"delete", CXCursor_CXXDeleteExpr, false},
        {"asm", CXCursor_GCCAsmStmt, false},
        {"asm", CXCursor_MSAsmStmt, false},
        {"goto", CXCursor_GotoStmt, false},
        {"goto", CXCursor_IndirectGotoStmt, false},
        {"label", CXCursor_LabelStmt, false},
        {"dynamic_cast", CXCursor_CXXDynamicCastExpr, false},
        {"return", CXCursor_ReturnStmt, true},
        {"break", CXCursor_BreakStmt, true},
        {"continue", CXCursor_ContinueStmt, true},
    };
    for (size_t i = 0; i < COUNT(all); i++)
        if (cursor.kind == all[i].kind &&
            (!all[i].stays_in_function || is_null(walk->holder.function)))
            return all[i].word;
    return NULL;
}

/* A declaration, a sizeof, a type or an attribute. */
static struct summary walk_declaration(const struct walk *walk, CXCursor cursor)
{
    struct summary summary = {0};
    cursors lengths = run_time_lengths_in(cursor);
    each (length, lengths)
        add(&summary, walk_code(walk, *length));
    if (cursor.kind == CXCursor_VarDecl)
        add(&summary, walk_initializer(walk, clang_getCursorType(cursor), initializer_of(cursor)));
    if (hidden_work_of(cursor))
        note_work(&summary, hidden_work_of(cursor));
    if (is_null(walk->holder.function) &&
        (cursor.kind == CXCursor_UsingDirective || cursor.kind == CXCursor_UsingDeclaration ||
         cursor.kind == CXCursor_NamespaceAlias))
        note_doubt(&summary, "changes what the names after it mean");
    return summary;
}

static void note_assignment(const struct walk *walk, struct summary *summary, CXCursor cursor)
{
    cursors operands = operands_of(cursor);
    if (!operands.count)
        return;
    note_write(walk, summary, operands.items[0], false);
    if (operands.count == 2 && equal(name_of(bare(operands.items[1])), "nvtxDomainCreateA")) {
        CXCursor variable = clang_getCursorReferenced(bare(operands.items[0]));
        CXCursor *value = NEW(CXCursor);
        *value = operands.items[1];
        *slot_for(&walk->prover->handles, clang_getCanonicalCursor(variable)) = value;
    }
}

/* In a template, an operator on objects looks like a built-in one. */
static bool may_be_overloaded(CXCursor cursor)
{
    if (cursor.kind == CXCursor_ArraySubscriptExpr || cursor.kind == CXCursor_IfStmt)
        return is_template_parameter(clang_getCursorType(first_child(cursor)));
    if (operation_of(cursor) == ASSIGNS) { /* only its left operand's class can have it */
        CXType target = clang_getCursorType(first_child(cursor));
        if (!is_dependent(target) && is_null(class_of_type(target)))
            return false;
    }
    return (cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_UnaryOperator) &&
           clang_getCursorType(cursor).kind == CXType_Dependent;
}

/* Notes the code that a template's arguments may put behind an expression that shows no call. */
static void note_choices(const struct walk *walk, struct summary *summary, CXCursor cursor)
{
    /* T(x). In the statement itself, it converts a value of the name, which show= keeps. */
    if (cursor.kind == CXCursor_CallExpr && is_dependent(clang_getCursorType(cursor)) &&
        (operands_of(cursor).count != 1 || !is_null(walk->holder.function)))
        note_doubt(summary,
                   format("makes a %s", take(clang_getTypeSpelling(clang_getCursorType(cursor)))));
    enum operation operation = operation_of(cursor);
    if (!is_null(walk->holder.function) && !clang_equalCursors(bare(cursor), cursor))
        note_conversion(summary, operands_of(cursor).items[0], clang_getCursorType(cursor));
    if (operation == ASSIGNS && operands_of(cursor).count == 2)
        note_conversion(summary, operands_of(cursor).items[1],
                        clang_getCursorType(first_child(cursor)));
    if ((may_be_overloaded(cursor) && !(operation == ADDS && is_null(walk->holder.function))) ||
        may_be_arrow(walk->prover->parser, cursor))
        note_doubt(summary, "has an operator that a template's arguments choose");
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
    if (cursor.kind == CXCursor_UnaryExpr ||
        (!clang_isExpression(cursor.kind) && !clang_isStatement(cursor.kind)))
        return walk_declaration(walk, cursor);
    if (cursor.kind == CXCursor_CompoundStmt)
        return walk_block(walk, cursor);
    if (read_invocation(cursor, &call))
        return walk_call(walk, &call);
    if (forbidden_word(walk, cursor))
        note_work(&summary, format("has a '%s'", forbidden_word(walk, cursor)));
    const char *hidden = hidden_work_of(cursor);
    if (hidden)
        note_work(&summary, hidden);
    note_choices(walk, &summary, cursor);
    enum operation operation = operation_of(cursor);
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
    struct walk walk = {prover, {.function = definition}, 0};
    cursors children = children_of(definition);
    each (child, children)
        if (child > children.items && child[-1].kind == CXCursor_MemberRef)
            add(&summary,
                walk_initializer(&walk, clang_getCursorType(clang_getCursorReferenced(child[-1])),
                                 *child));
        else if (child->kind != CXCursor_ParmDecl)
            add(&summary, walk_code(&walk, *child));
    if (has_parallel_pragma(prover->parser, definition))
        note_work(&summary, "has a pragma");
    if (has_error(prover, definition))
        note_work(&summary, "has code that clang cannot compile here");
    if (summary.effects & (PUSHES | STARTS) && summary.effects & CLOSES) {
        summary.effects = 0; /* the range is its own */
        note_work(&summary, "opens a second range");
    }
    *kept = summary;
    return kept;
}

static bool declares_object(CXCursor statement)
{
    cursors declared = statement.kind == CXCursor_DeclStmt ? children_of(statement) : (cursors){0};
    return declared.count == 1 && !is_null(class_of_type(clang_getCursorType(*declared.items))) &&
           !clang_Cursor_hasVarDeclGlobalStorage(*declared.items);
}

/* A macro may declare an object whose destructor closes a range, and then open that range. */
struct summary summarize(struct prover *prover, cursors code, struct extent extent)
{
    struct summary summary = {0};
    struct walk walk = {prover, {clang_getNullCursor(), extent}, 0};
    bool has_closer = false;
    each (cursor, code) {
        struct summary one = walk_code(&walk, *cursor);
        bool starts = one.effects && !(one.effects & ~(unsigned)(PUSHES | STARTS));
        if (has_closer && starts && !(summary.effects & OPENS)) {
            summary.effects &= ~(unsigned)CLOSES;
            one.effects = HOLDS | (one.effects & STARTS ? HOLDS_UNIQUE : 0);
        }
        has_closer |= one.effects & CLOSES && declares_object(*cursor);
        add(&summary, one);
    }
    return summary;
}
