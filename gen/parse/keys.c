/* A callee's body may be in another source, and in a template a callee is often only a name. So a
 * call does not point to a body. It has keys, and so has each body, and plan/call_graph.c matches
 * them once all the parses are in. A body's keys are:
 *
 * - its place, and its USR for the parses that see only a declaration;
 * - "f" for the functions of that name, ".f" for the members, and "C::f" for those of one class;
 * - "(int, char *)" and "(2)" if its address is taken. A call through a pointer uses the second
 *   where it does not know the types. */
#include "parse/keys.h"

#include "parse/conventions.h"
#include "parse/shapes.h"

static const char *place_key(struct parser *parser, CXCursor definition)
{
    unsigned offset;
    const struct file *file = file_at(parser, clang_getCursorLocation(definition), &offset);
    return file ? format("%u:%s:%s", offset, file->source.real_path, name_of(definition)) : "";
}

struct procedure *procedure_for(struct keys *keys, CXCursor definition)
{
    void **slot = slot_for(&keys->procedures, definition);
    if (!*slot) {
        struct procedure *procedure = *slot = NEW(struct procedure);
        push(&procedure->keys, place_key(keys->parser, definition));
        push(&keys->parser->unit->procedures, procedure);
        push(&keys->definitions, definition);
    }
    return *slot;
}

static bool is_foreign(struct parser *parser, CXCursor cursor)
{
    return !is_own(parser, cursor) &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

const char *key_for(struct keys *keys, CXCursor function)
{
    CXCursor definition = written_definition(function);
    if (is_foreign(keys->parser, function) && !is_own(keys->parser, definition))
        return NULL;
    if (!clang_Cursor_isNull(definition))
        return procedure_for(keys, definition)->keys.items[0];
    void **slot = slot_for(&keys->identities, function);
    return *slot = *slot ? *slot : format("%s ", take(clang_getCursorUSR(function)));
}

/* What a function does whose body is not at hand. */
static unsigned char size_unseen(struct parser *parser, CXCursor function, bool is_system)
{
    if (is_kernel(function))
        return IN_PARALLEL;
    return is_own(parser, function) ? PER_ELEMENT : size_elsewhere(function, is_system);
}

void add_target(struct keys *keys, struct call *call, CXCursor function)
{
    const char *key = key_for(keys, function);
    unsigned char size = size_unseen(keys->parser, function, !key);
    if (key)
        push(&call->keys, key);
    call->unseen = size > call->unseen ? size : call->unseen;
}

const char *member_key(CXCursor class, const char *name)
{
    return format("%s::%s", name_of(class), name);
}

static bool add_overloads(struct keys *keys, struct call *call, CXCursor overloads)
{
    unsigned count = clang_getNumOverloadedDecls(overloads), functions = 0;
    for (unsigned i = 0; i < count; i++)
        if (is_function(clang_getOverloadedDecl(overloads, i))) {
            add_target(keys, call, clang_getOverloadedDecl(overloads, i));
            functions++;
        }
    return count && functions == count;
}

bool add_targets_by_name(struct keys *keys, struct call *call, CXCursor callee)
{
    struct parser *parser = keys->parser;
    CXCursor overloads = overloads_in(callee);
    bool is_member = callee.kind == CXCursor_MemberRefExpr, is_known = false;
    bool is_overloaded = overloads.kind == CXCursor_OverloadedDeclRef;
    if (!is_member && callee.kind != CXCursor_DeclRefExpr)
        return false;
    const char *name = is_overloaded ? name_of(overloads) : last_name_in(parser, callee);
    if (!*name || is_operator_name(name))
        return false;
    if (is_overloaded) {
        is_known = add_overloads(keys, call, overloads);
        call->is_open = !is_known;
        bool is_qualified = has_child(callee, CXCursor_NamespaceRef, NULL);
        /* A lookup by the arguments' types finds later ones too. */
        if (!is_known || (!is_member && !is_qualified && call->keys.count))
            push(&call->keys, is_member ? format(".%s", name) : name);
    } else {
        CXCursor class = class_of(first_child(callee));
        if (is_class(class))
            push(&call->keys, member_key(class, name));
        if (!is_class(class) || !is_foreign(parser, class) || ends_with(name_of(class), "_ptr"))
            call->or_key = format(".%s", name);
    }
    if (!is_known && !call->is_query)
        call->unseen = FEW_TIMES;
    return true;
}

const char *pointer_key(CXType function, int arguments)
{
    strings types = {0};
    for (int i = 0; i < clang_getNumArgTypes(function); i++) {
        CXType type = clang_getCanonicalType(clang_getArgType(function, (unsigned)i));
        push(&types, take(clang_getTypeSpelling(type)));
    }
    const char *list = join(types, ", ");
    bool is_known = function.kind == CXType_FunctionProto && !strstr(list, "type-parameter-");
    return is_known ? format("(%s)", list) : format("(%d)", arguments);
}

struct address_search {
    struct keys *keys;
    CXCursor callee; /* of the call that the search is in */
    struct map taken;
};

static enum CXChildVisitResult find_addresses(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct address_search *search = data;
    struct parser *parser = search->keys->parser;
    if ((parent.kind == CXCursor_TranslationUnit || parent.kind == CXCursor_Namespace) &&
        !is_own(parser, cursor))
        return cursor.kind == CXCursor_Namespace ? CXChildVisit_Recurse : CXChildVisit_Continue;
    if (cursor.kind != CXCursor_CallExpr && cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    CXCursor named = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_CallExpr) {
        CXCursor outer = search->callee;
        search->callee = named;
        clang_visitChildren(cursor, find_addresses, search);
        search->callee = outer;
        return CXChildVisit_Continue;
    }
    if (!is_function(named) || clang_equalCursors(named, search->callee))
        return CXChildVisit_Continue;
    void **seen = slot_for(&search->taken, named);
    const char *key = *seen ? NULL : key_for(search->keys, named);
    *seen = search;
    if (key) {
        CXType type = clang_getCanonicalType(clang_getCursorType(named));
        struct procedure *more = push(&parser->unit->procedures, NEW(struct procedure));
        more->keys = STRINGS(key, pointer_key(type, 0), format("(%d)", clang_getNumArgTypes(type)));
        more->is_reference = true;
    }
    return CXChildVisit_Continue;
}

void add_pointer_keys(struct keys *keys)
{
    clang_visitChildren(clang_getTranslationUnitCursor(keys->parser->clang), find_addresses,
                        &(struct address_search){keys, .callee = clang_getNullCursor()});
}
