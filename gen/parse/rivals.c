#include "parse/rivals.h"

struct finder {
    struct parser *parser;
    struct rivals rivals;
};

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct finder *finder = data;
    (void)parent;
    if (!clang_isDeclaration(cursor.kind) ||
        (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
         !is_own(finder->parser, cursor)))
        return CXChildVisit_Continue;
    /* libclang visits no implicit instance, and shows no members in an explicit one. */
    CXCursor template = clang_getSpecializedCursorTemplate(cursor);
    bool has_code = is_function(cursor);
    cursors members = is_class(cursor) && !is_null(template) ? children_of(cursor) : (cursors){0};
    each (member, members)
        has_code |= clang_isDeclaration(member->kind) || member->kind == CXCursor_CXXBaseSpecifier;
    if (!is_null(template) && has_code)
        *slot_for(&finder->rivals.specialized, clang_getCanonicalCursor(template)) = finder->parser;
    if (!is_function(cursor))
        return CXChildVisit_Recurse;
    if (function_kind(cursor) == CXCursor_FunctionDecl && is_null(template)) {
        void **slot = map_slot(&finder->rivals.by_name, name_of(cursor));
        push((cursors *)(*slot = *slot ? *slot : NEW(cursors)), cursor);
    }
    return CXChildVisit_Continue;
}

struct rivals find_rivals(struct parser *parser)
{
    struct finder finder = {.parser = parser};
    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), note_declaration, &finder);
    return finder.rivals;
}

bool has_specialization(struct rivals *rivals, CXCursor declaration)
{
    return *slot_for(&rivals->specialized, clang_getCanonicalCursor(declaration));
}

bool has_other_overload(const struct rivals *rivals, const struct invocation *call)
{
    const cursors *namesakes = call->is_unqualified ? map_get(&rivals->by_name, call->name) : NULL;
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        CXCursor other = clang_getCanonicalCursor(namesakes->items[i]);
        bool is_listed_too = false;
        each (callee, call->callees)
            is_listed_too |= clang_equalCursors(clang_getCanonicalCursor(*callee), other);
        if (!is_listed_too && takes(other, call->arguments.count))
            return true;
    }
    return false;
}
