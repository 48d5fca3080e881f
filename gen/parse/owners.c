/* Code may be removed although it writes, if what it writes goes away with it. The place that is
 * written is followed through members, elements and addresses down to a variable or to `this`. Any
 * step that could lead elsewhere, such as a reference or a pointer's value, makes it shared. */
#include "parse/owners.h"

#include "parse/known.h"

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

bool is_declared_in(CXCursor variable, struct extent extent)
{
    unsigned offset;
    clang_getExpansionLocation(clang_getCursorLocation(variable), NULL, NULL, NULL, &offset);
    return extent.start <= offset && offset < extent.end;
}

static enum owner owner_of_variable(const struct holder *holder, CXCursor variable)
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
    if (!is_null(holder->function)) /* a lambda does not own what it captures */
        return clang_equalLocations(
                   clang_getCursorLocation(clang_getCursorSemanticParent(variable)),
                   clang_getCursorLocation(holder->function))
                   ? OWNED
                   : SHARED;
    return is_declared_in(variable, holder->extent) ? OWNED : SHARED;
}

enum owner owner_of(const struct holder *holder, CXCursor place)
{
    if (is_null(place))
        return OF_THIS;
    place = bare(place);
    CXCursor named = clang_getCursorReferenced(place);
    cursors operands = operands_of(place);
    if (place.kind == CXCursor_DeclRefExpr)
        return owner_of_variable(holder, named);
    if (place.kind == CXCursor_ArraySubscriptExpr && operands.count)
        return owner_of_target(holder, operands.items[0]);
    if (place.kind == CXCursor_CallExpr)
        return named.kind == CXCursor_Constructor ? OWNED : SHARED;
    if (place.kind != CXCursor_MemberRefExpr || named.kind != CXCursor_FieldDecl ||
        is_reference(clang_getCursorType(named)))
        return SHARED;
    if (!operands.count)
        return OF_THIS;
    return is_indirect(clang_getCursorType(operands.items[0]))
               ? owner_of_target(holder, operands.items[0])
               : owner_of(holder, operands.items[0]);
}

enum owner owner_of_target(const struct holder *holder, CXCursor pointer)
{
    struct invocation call;
    pointer = bare(pointer);
    if (pointer.kind == CXCursor_CXXThisExpr)
        return OF_THIS;
    if (pointer.kind == CXCursor_UnaryOperator && operation_of(pointer) == TAKES_ADDRESS)
        return owner_of(holder, first_child(pointer));
    if (read_invocation(pointer, &call) && equal(call.name, "data") && !is_null(call.object) &&
        is_text(call.object))
        return owner_of(holder, call.object);
    return is_array(pointer) ? owner_of(holder, pointer) : SHARED;
}
