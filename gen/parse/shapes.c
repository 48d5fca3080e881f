/* An algorithm is a function that runs its caller's code for each element. One of the library's own
 * is recognized by its body: it has a parameter that can be called, and uses that in a loop or
 * hands it to a kernel or another algorithm. A function whose body is not at hand is taken for one,
 * since a guard too few costs less than one in an inner loop. Each answer is kept, and is "no"
 * while it is being sought, so recursion ends. */
#include "parse/shapes.h"

#include "parse/conventions.h"
#include "parse/loops.h"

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
static struct operators operators_of(struct shapes *shapes, CXCursor class)
{
    void **slot = slot_for(&shapes->classes, class);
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
            struct operators inherited = is_class(base) ? operators_of(shapes, base) : *found;
            found->steps |= inherited.steps;
            found->dereferences |= inherited.dereferences;
            found->subscripts |= inherited.subscripts;
        }
    }
    return *found;
}

enum class_shape shape_of_class(struct shapes *shapes, CXCursor class)
{
    struct operators has = operators_of(shapes, class);
    return has.steps && has.dereferences ? CLASS_ITERATOR
           : has.subscripts              ? CLASS_CONTAINER
                                         : CLASS_PLAIN;
}

/* A pointer to a function, or an object whose class is a template's parameter or has operator(). */
static bool can_be_called(CXCursor parameter)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
    if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference)
        type = clang_getPointeeType(type);
    if (type.kind == CXType_FunctionProto ||
        clang_getPointeeType(type).kind == CXType_FunctionProto)
        return true;
    CXCursor class = clang_getTypeDeclaration(type),
             template = clang_getSpecializedCursorTemplate(class);
    if (is_class(class))
        return has_child(clang_Cursor_isNull(template) ? class : template, CXCursor_CXXMethod,
                         "operator()");
    return type.kind == CXType_Unexposed;
}

struct functor_search {
    struct shapes *shapes;
    cursors functors;
    bool repeats;
};

static enum CXChildVisitResult find_repetition(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct functor_search *search = data;
    if (!is_loop(cursor) && cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    if (!uses_any(cursor, search->functors))
        return CXChildVisit_Continue;
    CXCursor callee = clang_getCursorReferenced(cursor);
    search->repeats =
        is_loop(cursor) ||
        is_algorithm(search->shapes,
                     is_function(callee) ? callee : overloads_in(first_child(cursor)));
    return search->repeats ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool repeats_functor(struct shapes *shapes, CXCursor function)
{
    CXCursor definition = written_definition(function);
    if (is_kernel(function))
        return true;
    if (!is_own(shapes->parser, function) && !is_own(shapes->parser, definition))
        return is_algorithm_elsewhere(function);
    struct functor_search search = {.shapes = shapes};
    cursors parameters = parameters_of(clang_Cursor_isNull(definition) ? function : definition);
    each (parameter, parameters)
        if (can_be_called(*parameter))
            push(&search.functors, *parameter);
    if (!search.functors.count || clang_Cursor_isNull(definition))
        return search.functors.count;
    clang_visitChildren(statement_of(definition), find_repetition, &search);
    return search.repeats;
}

bool is_algorithm(struct shapes *shapes, CXCursor callee)
{
    for (unsigned i = 0;
         callee.kind == CXCursor_OverloadedDeclRef && i < clang_getNumOverloadedDecls(callee); i++)
        if (is_algorithm(shapes, clang_getOverloadedDecl(callee, i)))
            return true;
    if (!is_function(callee))
        return false;
    void **slot = slot_for(&shapes->algorithms, callee);
    if (!*slot) {
        bool *answer = *slot = NEW(bool);
        *answer = repeats_functor(shapes, callee);
    }
    return *(bool *)*slot;
}
