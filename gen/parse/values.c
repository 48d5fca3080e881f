/* An expression inside an opener, with the calls that led to it, is a term. To resolve a term is to
 * replace a parameter by the caller's argument, a variable by its value, and a call by what it
 * returns, until a constant is reached or code that the statement itself spells. A value may be
 * made of itself, so the steps are counted. */
#include "parse/values.h"

#include "parse/known.h"
#include "parse/owners.h"

struct extent written_at(const struct trail *trail, struct term term)
{
    struct extent at;
    CXSourceRange range = clang_getCursorExtent(term.code);
    clang_getFileLocation(clang_getRangeStart(range), NULL, NULL, NULL, &at.start);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &at.end);
    return !term.frame && trail->extent.start < at.start && at.start < at.end &&
                   at.end < trail->extent.end
               ? at
               : (struct extent){0};
}

const struct frame *enter(const struct frame *caller, CXCursor definition, cursors arguments)
{
    struct frame *frame = NEW(struct frame);
    *frame = (struct frame){caller, parameters_of(definition), arguments,
                            caller ? caller->depth + 1 : 1};
    return frame;
}

struct term argument_at(const struct frame *frame, size_t index)
{
    if (index < frame->arguments.count && !is_default_argument(frame->arguments.items[index]))
        return (struct term){frame->arguments.items[index], frame->caller};
    return (struct term){initializer_of(frame->parameters.items[index]), frame};
}

long parameter_index(struct term term)
{
    CXCursor named = clang_getCursorReferenced(term.code);
    for (size_t i = 0; term.frame && i < term.frame->parameters.count; i++)
        if (term.code.kind == CXCursor_DeclRefExpr &&
            clang_equalCursors(named, term.frame->parameters.items[i]))
            return (long)i;
    return -1;
}

const char *function_word(CXCursor code)
{
    while (code.kind == CXCursor_UnexposedExpr || code.kind == CXCursor_ParenExpr) {
        cursors operands = operands_of(code);
        if (operands.count == 1 && operands.items[0].kind != CXCursor_StringLiteral) {
            code = operands.items[0];
            continue;
        }
        const char *word = operands.count < 2 ? word_of(code) : "";
        return is_one_of(word, " __func__ __FUNCTION__ __PRETTY_FUNCTION__ ") ? word : NULL;
    }
    return NULL;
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

static struct term value_of_variable(const struct trail *trail, struct term term)
{
    CXCursor named = clang_getCursorReferenced(term.code);
    static const struct frame elsewhere = {.depth = 1};
    each (binding, trail->bindings)
        if (clang_equalCursors(binding->declaration, named))
            return binding->value;
    const CXCursor *handle = *slot_for(&trail->prover->handles, clang_getCanonicalCursor(named));
    if (handle)
        return (struct term){*handle, &elsewhere};
    if (named.kind != CXCursor_VarDecl)
        return no_term();
    bool is_local = is_function(clang_getCursorSemanticParent(named));
    bool is_own = term.frame || is_declared_in(named, trail->extent);
    CXType type = clang_getCanonicalType(clang_getCursorType(named));
    bool is_constant = clang_isConstQualifiedType(type) ||
                       clang_isConstQualifiedType(clang_getArrayElementType(type)) ||
                       strstr(take(clang_getTypeSpelling(type)), "nvtxDomainRegistration_st");
    if (is_local ? !is_own : !is_constant)
        return no_term();
    CXCursor definition = clang_getCursorDefinition(named);
    return (struct term){initializer_of(is_null(definition) ? named : definition),
                         is_local ? term.frame : &elsewhere};
}

/* What a call passes on unchanged, or returns. */
static struct term value_of_call(const struct trail *trail, struct term term)
{
    struct invocation call;
    if (!read_invocation(term.code, &call))
        return no_term();
    CXCursor callee = callee_of(&call);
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
                   : no_term();
    }
    if (call.callees.count != 1 || !is_null(call.class) || equal(space_of(callee), "nvtx3") ||
        (term.frame && term.frame->depth > MOST_FRAMES))
        return no_term();
    cursors results = {0};
    find_returns(definition_of(callee), &results);
    /* A call that the statement spells is a value of its own, unless it only names a literal. */
    if (results.count == 1 && written_at(trail, term).end &&
        (bare(results.items[0]).kind != CXCursor_StringLiteral || call.arguments.count ||
         clang_CXXMethod_isVirtual(callee) ||
         summary_of(trail->prover, definition_of(callee))->work))
        return no_term();
    return results.count == 1
               ? (struct term){results.items[0],
                               enter(term.frame, definition_of(callee), call.arguments)}
               : no_term();
}

bool is_buffer(const struct trail *trail, struct term term)
{
    return !is_null(trail->buffer) &&
           clang_equalCursors(clang_getCursorReferenced(term.code), trail->buffer);
}

struct term step_back(const struct trail *trail, struct term term)
{
    if (parameter_index(term) >= 0)
        return argument_at(term.frame, (size_t)parameter_index(term));
    if (is_buffer(trail, term))
        return no_term();
    if (term.code.kind == CXCursor_DeclRefExpr || term.code.kind == CXCursor_MemberRefExpr)
        return value_of_variable(trail, term);
    if (term.code.kind == CXCursor_InitListExpr && operands_of(term.code).count == 1)
        return (struct term){operands_of(term.code).items[0], term.frame};
    return term.code.kind == CXCursor_CallExpr ? value_of_call(trail, term) : no_term();
}

struct term resolve(struct trail *trail, struct term term)
{
    if (trail->terms++ > MOST_TERMS)
        return no_term();
    for (int steps = 0; steps < MOST_STEPS && !is_null(term.code); steps++) {
        if (!term.frame)
            push(&trail->used, term.code);
        if (function_word(term.code))
            break;
        term.code = bare(term.code);
        struct term next = step_back(trail, term);
        if (is_null(next.code))
            break;
        term = next;
    }
    return term;
}

const char *text_of_literal(CXCursor literal)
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

struct term as_written(struct trail *trail, struct term term)
{
    for (;;) {
        struct term inner = {bare(term.code), term.frame};
        struct invocation call;
        if (!term.frame)
            push(&trail->used, term.code);
        if (term.frame && parameter_index(inner) >= 0)
            term = argument_at(term.frame, (size_t)parameter_index(inner));
        else if (term.frame && read_invocation(inner.code, &call) && call.arguments.count == 1 &&
                 is_one_of(call.name, " forward move "))
            term.code = call.arguments.items[0];
        else if (!term.frame && !written_at(trail, term).end &&
                 !clang_equalCursors(inner.code, term.code))
            term = inner;
        else
            return term;
    }
}

const char *constant_text(struct trail *trail, struct term term)
{
    term = resolve(trail, term);
    return term.code.kind == CXCursor_StringLiteral ? text_of_literal(term.code) : NULL;
}

void note_value(struct trail *trail, CXCursor declaration, struct term value)
{
    each (binding, trail->bindings)
        if (clang_equalCursors(binding->declaration, declaration)) {
            binding->value.code = clang_getNullCursor();
            return;
        }
    push(&trail->bindings, {declaration, value});
}
