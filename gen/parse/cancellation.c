/* A call is safe if it is to one of the runtime's helpers, to a builtin that only computes, or to a
 * static function whose body the parse has and which makes only safe calls in turn. Whatever may
 * run code that the parse does not show counts as a cancellation point. */
#include "parse/cancellation.h"

/* This also ends a recursion, which then counts as unsafe. */
enum { MOST_NESTED_CALLS = 8 };

static bool part_may_cancel(CXCursor part, int depth);

static bool is_helper(CXCursor function)
{
    static const char helpers[] =
        " nvgen_among nvgen_called_by nvgen_callee_is nvgen_power_above nvgen_text "
        "__builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow __builtin_clzll "
        "__builtin_expect __builtin_memcpy __builtin_strlen ";
    const char *name = name_of(function);
    if (starts_with(name, "nvgen_") &&
        has_child(function, CXCursor_AsmLabelAttr, "nvgen_callee_is"))
        return true;
    return is_listed(helpers, name, strlen(name));
}

/* Destructors and cleanup attributes make calls that have no cursor. */
static bool hides_call(CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    return (cursor.kind == CXCursor_VarDecl && clang_Cursor_hasAttrs(cursor)) ||
           (type.kind == CXType_Record && !clang_isPODType(type)) ||
           cursor.kind == CXCursor_GCCAsmStmt;
}

static bool body_may_cancel(CXCursor cursor, int depth)
{
    if (hides_call(cursor) || part_may_cancel(cursor, depth))
        return true;
    cursors parts = children_of(cursor);
    each (part, parts)
        if (body_may_cancel(*part, depth))
            return true;
    return false;
}

static bool call_may_cancel(CXCursor call, int depth)
{
    CXCursor callee = unwrapped(first_child(call));
    CXCursor function = clang_getCursorReferenced(callee);
    if (callee.kind != CXCursor_DeclRefExpr || function.kind != CXCursor_FunctionDecl ||
        !clang_equalCursors(function, clang_getCursorReferenced(call)))
        return true;
    if (is_helper(function))
        return false;
    CXCursor definition = clang_getCursorDefinition(function);
    return depth == MOST_NESTED_CALLS || clang_getCursorLinkage(function) != CXLinkage_Internal ||
           !has_child(definition, CXCursor_CompoundStmt, NULL) ||
           body_may_cancel(definition, depth + 1);
}

/* In a template, an operator on a value of a parameter's type may turn out to be a class's own. */
static bool has_dependent_operand(CXCursor operation)
{
    cursors operands = children_of(operation);
    each (operand, operands)
        if (is_dependent(clang_getCanonicalType(clang_getCursorType(*operand))))
            return true;
    return false;
}

static bool part_may_cancel(CXCursor part, int depth)
{
    switch (part.kind) {
    case CXCursor_CallExpr:
        return call_may_cancel(part, depth);
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr:
        return true;
    case CXCursor_UnaryOperator:
    case CXCursor_ArraySubscriptExpr:
        return has_dependent_operand(part);
    default:
        return false;
    }
}

bool may_cancel(CXCursor part)
{
    return part_may_cancel(part, 0);
}
