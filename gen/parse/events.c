/* Traces what NVTX or Kokkos receives back to the statement that opens the range.
 *
 * The search goes from the statement into each function that has an effect on ranges, and keeps a
 * frame for each call. An expression with its frame is a term. To resolve a term is to replace a
 * parameter by the caller's argument, a variable by its value, and a call by what it returns, until
 * a constant is reached or code that the statement itself spells. Conditions are not evaluated: of
 * several names that an opener may give, the caller's text comes first, then the function's name,
 * then a constant. */
#include "parse/events.h"

enum { MOST_NESTED = 24, MOST_TERMS = 2000 };

struct frame {
    const struct frame *caller;
    cursors parameters, arguments;
    unsigned depth;
};

struct term {
    CXCursor code;
    const struct frame *frame; /* null in the statement itself */
};

typedef LIST(struct term) terms;

/* The value that was given to a variable or a member. Its code is null if there were several. */
struct binding {
    CXCursor declaration;
    struct term value;
};

struct search {
    struct prover *prover;
    struct extent extent;
    struct event *event;
    terms labels, printed; /* the second is a printf's format and its arguments */
    CXCursor buffer;       /* that the printf writes to */
    CXType type;           /* of the outermost object */
    LIST(struct binding) bindings;
    cursors given, used; /* among the statement's arguments */
    unsigned terms;      /* how many were resolved, since a value may be made of itself */
    bool is_assumed;     /* --range says where the name is */
};

struct name {
    pieces pieces;
    bool is_given, is_written, is_computed, is_printed;
    struct extent changing;
};

/* Where the statement spells an expression, as a macro's argument too. Empty if it does not. */
static struct extent written_at(const struct search *search, struct term term)
{
    struct extent at;
    CXSourceRange range = clang_getCursorExtent(term.code);
    clang_getFileLocation(clang_getRangeStart(range), NULL, NULL, NULL, &at.start);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &at.end);
    return !term.frame && search->extent.start < at.start && at.start < at.end &&
                   at.end < search->extent.end
               ? at
               : (struct extent){0};
}

static const struct frame *enter(const struct frame *caller, CXCursor definition, cursors arguments)
{
    struct frame *frame = NEW(struct frame);
    *frame = (struct frame){caller, parameters_of(definition), arguments,
                            caller ? caller->depth + 1 : 1};
    return frame;
}

static struct term argument_at(const struct frame *frame, size_t index)
{
    if (index < frame->arguments.count && !is_default_argument(frame->arguments.items[index]))
        return (struct term){frame->arguments.items[index], frame->caller};
    return (struct term){initializer_of(frame->parameters.items[index]), frame};
}

static long parameter_index(struct term term)
{
    CXCursor named = clang_getCursorReferenced(term.code);
    for (size_t i = 0; term.frame && i < term.frame->parameters.count; i++)
        if (term.code.kind == CXCursor_DeclRefExpr &&
            clang_equalCursors(named, term.frame->parameters.items[i]))
            return (long)i;
    return -1;
}

/* __func__ and its like, which libclang does not expose. */
static bool is_function_name(CXCursor code)
{
    while (code.kind == CXCursor_UnexposedExpr || code.kind == CXCursor_ParenExpr) {
        cursors operands = operands_of(code);
        if (operands.count == 1 && operands.items[0].kind != CXCursor_StringLiteral) {
            code = operands.items[0];
            continue;
        }
        return operands.count < 2 &&
               is_one_of(word_of(code), " __func__ __FUNCTION__ __PRETTY_FUNCTION__ ");
    }
    return false;
}

static void find_returns(CXCursor code, cursors *found)
{
    cursors children = code.kind == CXCursor_LambdaExpr ? (cursors){0} : children_of(code);
    each (child, children)
        if (code.kind == CXCursor_ReturnStmt)
            push(found, *child);
        else
            find_returns(*child, found);
}

static struct term value_of_variable(const struct search *search, struct term term)
{
    CXCursor named = clang_getCursorReferenced(term.code), none = clang_getNullCursor();
    each (binding, search->bindings)
        if (clang_equalCursors(binding->declaration, named))
            return binding->value;
    const CXCursor *handle = *slot_for(&search->prover->handles, clang_getCanonicalCursor(named));
    if (handle)
        return (struct term){*handle, enter(NULL, none, (cursors){0})};
    if (named.kind != CXCursor_VarDecl)
        return (struct term){none, NULL};
    unsigned offset;
    file_at(search->prover->parser, clang_getCursorLocation(named), &offset);
    bool is_local = is_function(clang_getCursorSemanticParent(named));
    bool is_own = term.frame || (search->extent.start <= offset && offset < search->extent.end);
    CXType type = clang_getCanonicalType(clang_getCursorType(named));
    bool is_constant = clang_isConstQualifiedType(type) ||
                       clang_isConstQualifiedType(clang_getArrayElementType(type)) ||
                       strstr(take(clang_getTypeSpelling(type)), "nvtxDomainRegistration_st");
    if (is_local ? !is_own : !is_constant)
        return (struct term){none, NULL};
    CXCursor definition = clang_getCursorDefinition(named);
    return (struct term){initializer_of(is_null(definition) ? named : definition),
                         is_local ? term.frame : enter(NULL, none, (cursors){0})};
}

/* What a call passes on unchanged, or returns. */
static struct term value_of_call(const struct search *search, struct term term)
{
    struct invocation call;
    struct term none = {clang_getNullCursor(), NULL};
    if (!read_invocation(term.code, &call))
        return none;
    CXCursor callee = is_null(call.class) && call.callees.count ? *call.callees.items : call.class;
    size_t count = 0;
    each (argument, call.arguments)
        count += !is_default_argument(*argument);
    if (equal(call.name, "nvtxDomainRegisterStringA") && count == 2)
        return (struct term){call.arguments.items[1], term.frame};
    if (equal(space_of(callee), "std")) {
        if (is_one_of(call.name, " c_str data ") || callee.kind == CXCursor_ConversionFunction)
            return (struct term){call.object, term.frame};
        return count == 1 && is_one_of(call.name, " basic_string basic_string_view move forward ")
                   ? (struct term){call.arguments.items[0], term.frame}
                   : none;
    }
    if (call.callees.count != 1 || !is_null(call.class) || written_at(search, term).end ||
        equal(space_of(callee), "nvtx3") || (term.frame && term.frame->depth > MOST_NESTED))
        return none;
    cursors results = {0};
    find_returns(definition_of(callee), &results);
    return results.count == 1
               ? (struct term){results.items[0],
                               enter(term.frame, definition_of(callee), call.arguments)}
               : none;
}

static bool is_buffer(const struct search *search, struct term term)
{
    return !is_null(search->buffer) &&
           clang_equalCursors(clang_getCursorReferenced(term.code), search->buffer);
}

static struct term resolve(struct search *search, struct term term)
{
    if (search->terms++ > MOST_TERMS)
        return (struct term){clang_getNullCursor(), NULL};
    for (int steps = 0; steps < 2 * MOST_NESTED && !is_null(term.code); steps++) {
        if (!term.frame)
            push(&search->used, term.code);
        if (is_function_name(term.code))
            break;
        term.code = bare(term.code);
        struct term next = {clang_getNullCursor(), NULL};
        cursors operands = operands_of(term.code);
        if (parameter_index(term) >= 0)
            next = argument_at(term.frame, (size_t)parameter_index(term));
        else if (is_buffer(search, term))
            break;
        else if (term.code.kind == CXCursor_DeclRefExpr || term.code.kind == CXCursor_MemberRefExpr)
            next = value_of_variable(search, term);
        else if (term.code.kind == CXCursor_InitListExpr && operands.count == 1)
            next = (struct term){operands.items[0], term.frame};
        else if (term.code.kind == CXCursor_CallExpr)
            next = value_of_call(search, term);
        if (is_null(next.code))
            break;
        term = next;
    }
    return term;
}

/* Null for a literal with an escape that an annotation cannot spell. */
static const char *text_of_literal(CXCursor literal)
{
    const char *at = strchr(name_of(literal), '"');
    buffer text = {0};
    for (at = at ? at + 1 : "\""; *at && at[1]; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3 && at[1] >= '2') {
            push(&text, (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0')));
            at += 3;
        } else if (*at == '\\' && !strchr("\"\\", *++at)) {
            return NULL;
        } else {
            push(&text, *at);
        }
    }
    return text_of(text);
}

static void add_value(struct search *search, struct name *name, struct term term, bool is_number)
{
    struct extent at = written_at(search, term);
    cursors code = {0};
    push(&code, term.code);
    push(&name->pieces, {is_number ? PIECE_NUMBER : PIECE_CODE, .code = at});
    name->is_computed |= !at.end;
    if (at.end && summarize(search->prover, code, at).writes)
        name->changing = at;
}

/* Follows parameters alone, so that a value keeps the casts and the names that it is written with.
 */
static struct term as_written(struct search *search, struct term term)
{
    for (;;) {
        struct term inner = {bare(term.code), term.frame};
        struct invocation call;
        if (!term.frame)
            push(&search->used, term.code);
        if (parameter_index(inner) >= 0)
            term = argument_at(term.frame, (size_t)parameter_index(inner));
        else if (term.frame && read_invocation(inner.code, &call) && call.arguments.count == 1 &&
                 is_one_of(call.name, " forward move "))
            term.code = call.arguments.items[0];
        else if (!term.frame && !written_at(search, term).end &&
                 !clang_equalCursors(inner.code, term.code))
            term = inner;
        else
            return term;
    }
}

static void read_name(struct search *search, struct name *name, struct term term)
{
    struct invocation call = {.name = ""};
    size_t used = search->used.count;
    term = resolve(search, term);
    const char *text = term.code.kind == CXCursor_StringLiteral ? text_of_literal(term.code) : NULL;
    bool is_standard = read_invocation(term.code, &call) && call.callees.count &&
                       equal(space_of(*call.callees.items), "std");
    if (is_function_name(term.code) && !term.frame) {
        push(&name->pieces, {.kind = PIECE_FUNCTION});
        return;
    }
    name->is_given |= search->used.count > used && !(text && !*text);
    name->is_written |= written_at(search, term).end;
    if (text) {
        push(&name->pieces, {PIECE_TEXT, .text = text});
    } else if (is_buffer(search, term)) {
        name->is_printed = true;
    } else if (is_standard && equal(call.name, "operator+") && name->pieces.count < MOST_NESTED) {
        push(&name->pieces, {PIECE_TEXT, .text = ""});
        each (argument, call.arguments)
            read_name(search, name, (struct term){*argument, term.frame});
    } else if (is_standard && equal(call.name, "to_string") && call.arguments.count == 1) {
        add_value(search, name,
                  as_written(search, (struct term){*call.arguments.items, term.frame}), true);
    } else {
        add_value(search, name, term, false);
    }
}

/* -1 unless it is constant. */
static int64_t number_of(struct search *search, struct term term)
{
    size_t used = search->used.count;
    term = resolve(search, term);
    CXEvalResult result = is_null(term.code) || is_dependent(clang_getCursorType(term.code))
                              ? NULL
                              : clang_Cursor_Evaluate(term.code);
    int64_t number = result && clang_EvalResult_getKind(result) == CXEval_Int
                         ? clang_EvalResult_getAsLongLong(result) & UINT32_MAX
                         : -1;
    if (result)
        clang_EvalResult_dispose(result);
    struct invocation call;
    if (number < 0 && read_invocation(term.code, &call) && equal(space_of(call.class), "nvtx3")) {
        number = 0; /* rgb, argb, or a color made of one */
        each (argument, call.arguments) {
            int64_t part = number_of(search, (struct term){*argument, term.frame});
            number = part < 0 || number < 0 ? -1 : (number << 8 | part) & UINT32_MAX;
        }
    }
    if (number < 0)
        search->used.count = used;
    return number;
}

static void take_color(struct search *search, struct term term)
{
    int64_t color = number_of(search, term);
    search->event->color = color < 0 ? 0 : (uint32_t)color | 0xFF000000;
}

static const char *constant_text(struct search *search, struct term term)
{
    term = resolve(search, term);
    return term.code.kind == CXCursor_StringLiteral ? text_of_literal(term.code) : NULL;
}

/* NVTX3 takes a domain as a template's argument: a class with a static member `name`. */
static void take_domain_of_type(struct search *search, CXType tag)
{
    CXCursor class = class_of_type(tag);
    if (tag.kind == CXType_Invalid || equal(space_of(class), "nvtx3"))
        return;
    cursors members = is_null(class) ? (cursors){0} : members_of(class);
    each (member, members)
        if (member->kind == CXCursor_VarDecl && equal(name_of(*member), "name"))
            search->event->domain =
                constant_text(search, (struct term){initializer_of(*member), NULL});
    search->event->has_unknown_domain = !search->event->domain;
}

static CXType first_template_argument(CXType type)
{
    return clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 0);
}

static void take_domain(struct search *search, struct term handle)
{
    struct invocation call;
    handle = resolve(search, handle);
    if (handle.code.kind == CXCursor_CXXNullPtrLiteralExpr ||
        handle.code.kind == CXCursor_GNUNullExpr || handle.code.kind == CXCursor_IntegerLiteral)
        return;
    if (read_invocation(handle.code, &call) && equal(call.name, "nvtxDomainCreateA") &&
        call.arguments.count) {
        struct term name = resolve(search, (struct term){*call.arguments.items, handle.frame});
        search->event->domain = constant_text(search, name);
        /* D::name, in a template that clang has not instantiated. */
        if (!search->event->domain && is_dependent(clang_getCursorType(name.code)) &&
            equal(last_name_in(search->prover->parser, name.code), "name") &&
            clang_Type_getNumTemplateArguments(clang_getCanonicalType(search->type)) == 1)
            take_domain_of_type(search, first_template_argument(search->type));
    }
    search->event->has_unknown_domain = !search->event->domain;
}

/* NVTX3's classes take their attributes in any order, and tell them apart by type. */
static void take_attribute(struct search *search, struct term given)
{
    struct invocation call;
    size_t used = search->used.count;
    struct term term = resolve(search, given);
    CXCursor class = class_of_type(clang_getCursorType(term.code));
    const char *name = equal(space_of(class), "nvtx3") ? name_of(class) : "";
    if (is_one_of(name, " rgb argb color ")) {
        search->used.count = used;
        take_color(search, given);
    } else if (strstr(name, "category") || strstr(name, "payload")) {
        search->event->attribute = strstr(name, "category") ? "category" : "payload";
    } else if (*name && read_invocation(term.code, &call) && !is_null(call.class)) {
        each (argument, call.arguments)
            take_attribute(search, (struct term){*argument, term.frame});
    } else if (term.code.kind == CXCursor_InitListExpr) {
        cursors parts = operands_of(term.code);
        each (part, parts)
            take_attribute(search, (struct term){*part, term.frame});
    } else if (!is_null(term.code)) {
        search->used.count = used;
        push(&search->labels, given);
    }
}

static void take_primitive(struct search *search, const struct primitive *primitive,
                           const struct invocation *call, const struct frame *frame)
{
    bool is_nvtx3 = equal(primitive->space, "nvtx3");
    if (!(primitive->effects & (OPENS | MARKS)))
        return;
    if (is_nvtx3 && !is_null(call->class))
        take_domain_of_type(search, first_template_argument(call->type));
    each (argument, call->arguments)
        if (is_nvtx3)
            take_attribute(search, (struct term){*argument, frame});
        else if (argument - call->arguments.items == primitive->label)
            push(&search->labels, {*argument, frame});
        else if (argument - call->arguments.items == primitive->domain)
            take_domain(search, (struct term){*argument, frame});
}

/* Adds an argument of a printf, or all those of the frame that a pack or a va_list stands for. */
static void add_printed(struct search *search, struct term term, bool is_list)
{
    const struct frame *frame = term.frame;
    long index = parameter_index((struct term){bare(term.code), frame});
    bool is_pack = term.code.kind == CXCursor_PackExpansionExpr;
    if (frame && (is_list || is_pack))
        for (size_t i = frame->parameters.count - is_pack; i < frame->arguments.count; i++)
            add_printed(search, (struct term){frame->arguments.items[i], frame->caller}, false);
    else if (index >= 0)
        add_printed(search, argument_at(frame, (size_t)index), false);
    else
        push(&search->printed, term);
}

static void take_printf(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    size_t first = ends_with(call->name, "snprintf") ? 2 : 1;
    struct invocation inner;
    if (call->arguments.count <= first)
        return;
    CXCursor target = bare(*call->arguments.items);
    if (read_invocation(target, &inner) && !is_null(inner.object))
        target = bare(inner.object);
    search->buffer = clang_getCursorReferenced(target);
    search->printed = (terms){0};
    for (size_t i = first; i < call->arguments.count; i++)
        add_printed(search, (struct term){call->arguments.items[i], frame},
                    i > first && *call->name == 'v');
}

static void bind(struct search *search, CXCursor declaration, struct term value)
{
    each (binding, search->bindings)
        if (clang_equalCursors(binding->declaration, declaration)) {
            binding->value.code = clang_getNullCursor();
            return;
        }
    push(&search->bindings, {declaration, value});
}

static void take_assignment(struct search *search, CXCursor target, struct term value)
{
    CXCursor named = clang_getCursorReferenced(target);
    const char *name = name_of(named);
    unsigned offset;
    const struct file *file =
        file_at(search->prover->parser, clang_getCursorLocation(named), &offset);
    if (named.kind != CXCursor_FieldDecl || !file || !is_tool_header(file->source.path))
        bind(search, named, value);
    else if (is_one_of(name, " ascii unicode registered "))
        push(&search->labels, value);
    else if (equal(name, "color"))
        take_color(search, value);
    else if (is_one_of(name, " category payloadType ") && number_of(search, value) != 0)
        search->event->attribute = equal(name, "category") ? "category" : "payload";
}

/* The first text among the arguments is the name, and the rest fill it in if it holds a %. */
static void assume_name(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    each (argument, call->arguments) {
        struct term term = {*argument, frame};
        const char *type =
            take(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(*argument))));
        if (search->printed.count) {
            add_printed(search, term, false);
        } else if (!search->labels.count && strstr(type, "char") &&
                   !is_default_argument(*argument)) {
            const char *text = constant_text(search, term);
            push(text && strchr(text, '%') ? &search->printed : &search->labels, term);
        }
    }
    search->is_assumed = true;
}

static void search_code(struct search *search, CXCursor code, const struct frame *frame);

static void search_function(struct search *search, CXCursor definition, const struct frame *frame)
{
    for (size_t i = 0; i < frame->parameters.count; i++) {
        CXCursor named = clang_getCursorReferenced(bare(argument_at(frame, i).code));
        if (named.kind == CXCursor_EnumConstantDecl)
            push(&search->event->enumerators, qualified_name_of(named));
    }
    cursors children = children_of(definition);
    each (child, children)
        if (child > children.items && child[-1].kind == CXCursor_MemberRef)
            bind(search, clang_getCursorReferenced(child[-1]), (struct term){*child, frame});
    each (child, children)
        if (child->kind != CXCursor_ParmDecl)
            search_code(search, *child, frame);
}

static void search_call(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    const struct primitive *primitive = primitive_of(call);
    if (primitive) {
        take_primitive(search, primitive, call, frame);
        return;
    }
    if (is_one_of(call->name, " snprintf sprintf vsnprintf vsprintf "))
        take_printf(search, call, frame);
    if (!is_null(call->object) &&
        is_one_of(call->name,
                  " operator= operator+= append assign insert erase replace resize push_back "))
        bind(search, clang_getCursorReferenced(bare(call->object)),
             (struct term){equal(call->name, "operator=") && call->arguments.count
                               ? *call->arguments.items
                               : clang_getNullCursor(),
                           frame});
    bool is_followed = false, is_named = is_vouched(search->prover, call);
    each (callee, call->callees) {
        CXCursor definition = definition_of(*callee);
        if (is_null(definition) || (frame && frame->depth > MOST_NESTED) ||
            (clang_Location_isInSystemHeader(clang_getCursorLocation(definition)) &&
             !is_own(search->prover->parser, definition)) ||
            equal(space_of(definition), "nvtx3") ||
            !summary_of(search->prover, definition)->effects)
            continue;
        if (!frame && !is_null(call->class))
            search->type = call->type;
        is_followed = true;
        search_function(search, definition, enter(frame, definition, call->arguments));
    }
    if (is_named && !search->labels.count)
        assume_name(search, call, frame);
    each (argument, call->arguments)
        if (!frame && (is_followed || is_named))
            push(&search->given, *argument);
}

static void search_code(struct search *search, CXCursor code, const struct frame *frame)
{
    struct invocation call;
    cursors children = code.kind == CXCursor_LambdaExpr ? (cursors){0} : children_of(code);
    each (child, children)
        search_code(search, *child, frame);
    enum operation operation = operation_of(code);
    if (read_invocation(code, &call))
        search_call(search, &call, frame);
    else if (operation == ASSIGNS && children.count == 2)
        take_assignment(search, bare(children.items[0]), (struct term){children.items[1], frame});
    else if (operation == MODIFIES && children.count)
        bind(search, clang_getCursorReferenced(bare(children.items[0])),
             (struct term){clang_getNullCursor(), NULL});
}

static int rank_of(const struct name *name)
{
    bool has_text = false, has_function = false;
    each (piece, name->pieces) {
        has_text |= piece->kind != PIECE_TEXT || *piece->text;
        has_function |= piece->kind == PIECE_FUNCTION;
    }
    if (name->is_printed || !has_text)
        return name->is_printed ? 6 : 0;
    return name->is_computed ? 1 : name->is_written ? 5 : name->is_given ? 4 : has_function ? 3 : 2;
}

static struct name read_printed(struct search *search)
{
    struct name name = {0};
    read_name(search, &name, search->printed.items[0]);
    search->event->is_format = true;
    for (size_t i = 1; i < search->printed.count; i++) {
        struct name value = {0};
        struct term term = as_written(search, search->printed.items[i]);
        if (written_at(search, term).end)
            add_value(search, &value, term, false);
        else
            read_name(search, &value, term);
        push(&search->event->formatted, value.pieces);
        name.is_computed |= value.is_computed;
        name.changing = value.changing.end ? value.changing : name.changing;
    }
    return name;
}

struct event *read_event(struct prover *prover, cursors code, struct extent extent)
{
    struct event *event = NEW(struct event);
    struct search search = {prover, extent, event, .buffer = clang_getNullCursor()};
    each (cursor, code)
        search_code(&search, *cursor, NULL);
    struct name best = {0};
    each (label, search.labels) {
        struct name name = {0};
        read_name(&search, &name, *label);
        best = rank_of(&name) > rank_of(&best) ? name : best;
    }
    if (search.printed.count && (best.is_printed || (search.is_assumed && !search.labels.count))) {
        bool has_more = best.pieces.count;
        best = read_printed(&search);
        best.is_computed |= has_more;
    }
    if (search.is_assumed && !search.labels.count && !search.printed.count)
        push(&best.pieces, {.kind = PIECE_FUNCTION});
    event->name = best.pieces;
    event->is_given = best.is_given;
    event->is_computed = best.is_computed;
    event->changing = best.changing;
    each (argument, search.given) {
        struct extent at = written_at(&search, (struct term){*argument, NULL});
        each (used, search.used)
            at = clang_equalCursors(*used, *argument) ? (struct extent){0} : at;
        if (at.end)
            push(&event->unused, at);
    }
    return event;
}
