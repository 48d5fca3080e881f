/* A label that is written by hand is a string literal that reaches NVTX or Kokkos. From each
 * literal in a body, this file goes outwards through the expressions around it, for as long as they
 * only pass the text on, until it comes to the call or the variable that decides. */
#include "parse/labels.h"

#include "parse/linkage.h"

static const char nvtx_names[] =
    " nvtxRangePushA nvtxRangePushW nvtxRangeStartA nvtxRangeStartW nvtxMarkA nvtxMarkW "
    "nvtxDomainRegisterStringA nvtxDomainRegisterStringW ";
static const char nvtx3_names[] = " scoped_range_in unique_range_in start_range start_range_in "
                                  "mark mark_in event_attributes message "
                                  "registered_string_in domain_thread_range domain_process_range ";
static const char kokkos_names[] =
    " pushRegion ScopedRegion ProfilingSection markEvent parallel_for "
    "parallel_reduce parallel_scan ";
static const char view_names[] =
    " View DualView DynRankView view_alloc ViewAllocateWithoutInitializing "
    "ViewCtorProp ";

enum use { NO_LABEL, LABEL, VIEW_LABEL, PASSES_ON };

struct search {
    struct parser *parser;
    struct body *body;
    cursors path;
    CXCursor member; /* the one whose initializer this is, or the null cursor */
};

static enum use use_by(CXCursor declaration)
{
    const char *name = is_function(declaration) ? function_name(declaration) : name_of(declaration);
    const char *key = format(" %s ", name), *identity = take(clang_getCursorUSR(declaration));
    if (!*name)
        return NO_LABEL;
    if (strstr(nvtx_names, key) || (strstr(identity, "@N@nvtx3@") && strstr(nvtx3_names, key)))
        return LABEL;
    if (strstr(identity, "@N@Kokkos@"))
        return strstr(kokkos_names, key) ? LABEL : strstr(view_names, key) ? VIEW_LABEL : NO_LABEL;
    return strstr(" basic_string basic_string_view operator+ c_str ", key) ? PASSES_ON : NO_LABEL;
}

static enum use use_by_type(CXCursor cursor)
{
    return use_by(clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(cursor))));
}

static enum use use_by_call(CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    if (is_function(callee))
        return use_by(callee);
    CXCursor first = first_child(call);
    callee = clang_getCursorReferenced(first);
    if (callee.kind != CXCursor_OverloadedDeclRef)
        return use_by_type(call);
    if (clang_getNumOverloadedDecls(callee))
        return use_by(clang_getOverloadedDecl(callee, 0));
    return equal(name_of(callee), "operator+") ? PASSES_ON : NO_LABEL;
}

static bool start_together(CXCursor a, CXCursor b)
{
    return clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(a)),
                                clang_getRangeStart(clang_getCursorExtent(b)));
}

/* Of a sum, only the first part starts the label. */
static enum use use_in(CXCursor outer, CXCursor inner)
{
    const char *target = outer.kind == CXCursor_BinaryOperator ? name_of(first_child(outer)) : "";
    if (equal(target, "ascii") || equal(target, "unicode"))
        return LABEL;
    if (outer.kind == CXCursor_BinaryOperator || equal(name_of(outer), "operator+"))
        return start_together(outer, inner) ? PASSES_ON : NO_LABEL;
    if (outer.kind == CXCursor_CallExpr)
        return use_by_call(outer);
    if (outer.kind == CXCursor_VarDecl)
        return use_by_type(outer) == PASSES_ON ? NO_LABEL : use_by_type(outer);
    return clang_isExpression(outer.kind) && outer.kind != CXCursor_LambdaExpr ? PASSES_ON
                                                                               : NO_LABEL;
}

/* Its spelling is the text as C would write it, with any parts joined. */
static const char *text_in(CXCursor literal)
{
    const char *spelling = name_of(literal), *at = strchr(spelling, '"');
    buffer text = {0};
    for (at = at ? at + 1 : "\""; *at && at[1]; at++) {
        bool is_octal = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        at += *at == '\\' && strchr("\"\\", at[1]);
        push(&text,
             is_octal ? (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0')) : *at);
        at += is_octal ? 3 : 0;
    }
    return text_of(text);
}

static void consider(struct search *search, CXCursor literal)
{
    enum use use = PASSES_ON;
    CXCursor inner = literal;
    for (size_t i = search->path.count; i && use == PASSES_ON; inner = search->path.items[--i])
        use = use_in(search->path.items[i - 1], inner);
    if (use == PASSES_ON && !clang_Cursor_isNull(search->member))
        use = use_by_type(search->member);
    if (use == LABEL || use == VIEW_LABEL)
        push(&search->body->labels,
             {text_in(literal), place_at(search->parser, clang_getCursorLocation(literal)),
              use == VIEW_LABEL});
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct search *search = data;
    if (is_function(parent) && !clang_isExpression(cursor.kind))
        search->member = cursor.kind == CXCursor_MemberRef ? clang_getCursorReferenced(cursor)
                                                           : clang_getNullCursor();
    if (cursor.kind == CXCursor_StringLiteral)
        consider(search, cursor);
    push(&search->path, cursor);
    clang_visitChildren(cursor, visit, search);
    search->path.count--;
    return CXChildVisit_Continue;
}

void read_labels(struct parser *parser, CXCursor definition, struct body *body)
{
    struct search search = {.parser = parser, .body = body, .member = clang_getNullCursor()};
    clang_visitChildren(definition, visit, &search);
}
