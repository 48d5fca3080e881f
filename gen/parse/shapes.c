#include "parse/shapes.h"

CXCursor written_definition(CXCursor function)
{
    CXCursor definition = clang_getCursorDefinition(function);
    CXCursor template = clang_getSpecializedCursorTemplate(function);
    if (clang_Cursor_isNull(template))
        return definition;
    CXCursor pattern = written_definition(template);
    bool is_its_own = !clang_Cursor_isNull(definition) &&
                      !clang_equalLocations(clang_getCursorLocation(definition),
                                            clang_getCursorLocation(pattern));
    return is_its_own ? definition : pattern;
}

bool is_kernel(CXCursor function)
{
    return has_child(function, CXCursor_CUDAGlobalAttr, NULL);
}

CXCursor overloads_in(CXCursor callee)
{
    CXCursor named = clang_getCursorReferenced(callee);
    cursors parts = named.kind == CXCursor_OverloadedDeclRef ? (cursors){0} : children_of(callee);
    each (part, parts)
        if (part->kind == CXCursor_OverloadedDeclRef)
            return *part;
    return named;
}

CXCursor class_of(CXCursor cursor)
{
    if (cursor.kind == CXCursor_TemplateRef)
        return clang_getCursorReferenced(cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    CXType pointee = clang_getPointeeType(type);
    return clang_getTypeDeclaration(pointee.kind == CXType_Invalid ? type : pointee);
}

struct operators {
    bool steps, dereferences, subscripts;
};

/* The class's own, and those that it inherits. */
static struct operators operators_of(struct map *known, CXCursor class)
{
    void **slot = slot_for(known, class);
    if (*slot)
        return *(struct operators *)*slot;
    struct operators *found = *slot = NEW(struct operators);
    cursors members = children_of(class);
    each (member, members) {
        if (is_function(*member)) {
            const char *name = name_of(*member);
            found->steps |= equal(name, "operator++");
            found->dereferences |= equal(name, "operator*");
            found->subscripts |= equal(name, "operator[]");
        } else if (member->kind == CXCursor_CXXBaseSpecifier) {
            CXCursor base = clang_getCursorDefinition(class_of(first_child(*member)));
            struct operators inherited = is_class(base) ? operators_of(known, base) : *found;
            found->steps |= inherited.steps;
            found->dereferences |= inherited.dereferences;
            found->subscripts |= inherited.subscripts;
        }
    }
    return *found;
}

enum class_shape shape_of_class(struct map *known, CXCursor class)
{
    struct operators has = operators_of(known, class);
    return has.steps && has.dereferences ? CLASS_ITERATOR
           : has.subscripts              ? CLASS_CONTAINER
                                         : CLASS_PLAIN;
}
