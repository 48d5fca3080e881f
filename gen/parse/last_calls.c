/* A call is last if its function has nothing to do after it but to return. The search goes down
 * from the body, and tells each statement whether the function ends with it. Whether a compiler
 * does jump depends on its options, so the search errs towards finding too many. It takes either
 * operand of a returned operator, for example, since gcc and clang make a loop of
 * `return 1 + length(list->next)`. */
#include "parse/last_calls.h"

#include "parse/loops.h"

/* What happens when control leaves a statement. */
struct sequel {
    bool end_returns;   /* the function returns if control reaches the statement's end */
    bool break_returns; /* and likewise after a `break` in it */
};

static void search_value(cursors *found, CXCursor value)
{
    cursors parts = children_of(value);
    switch (value.kind) {
    case CXCursor_CallExpr:
        push(found, value);
        break;
    case CXCursor_ConditionalOperator:
        for (size_t i = 1; i < parts.count; i++)
            search_value(found, parts.items[i]);
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_ParenExpr:
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_DeclStmt:
    case CXCursor_VarDecl:
        each (part, parts)
            search_value(found, *part);
        break;
    default:
        break;
    }
}

/* Whether it is `return;`, or returns a variable, which may hold the result of the call before. */
static bool only_returns(CXCursor statement)
{
    if (statement.kind != CXCursor_ReturnStmt)
        return false;
    CXCursor value = unwrapped(first_child(statement));
    return clang_Cursor_isNull(value) || value.kind == CXCursor_DeclRefExpr;
}

static bool returns_at_once(CXCursor statement, struct sequel sequel)
{
    if (statement.kind == CXCursor_LabelStmt)
        return returns_at_once(first_child(statement), sequel);
    return only_returns(statement) ||
           (statement.kind == CXCursor_BreakStmt && sequel.break_returns) ||
           (statement.kind == CXCursor_NullStmt && sequel.end_returns);
}

static void search(cursors *found, CXCursor statement, struct sequel sequel)
{
    if (clang_isExpression(statement.kind) || statement.kind == CXCursor_DeclStmt) {
        if (sequel.end_returns)
            search_value(found, statement);
        return;
    }
    cursors parts = children_of(statement);
    if (!parts.count)
        return;
    CXCursor last = parts.items[parts.count - 1];
    switch (statement.kind) {
    case CXCursor_ReturnStmt:
        search_value(found, last);
        break;
    case CXCursor_CompoundStmt:
        for (size_t i = parts.count; i--;) {
            search(found, parts.items[i], sequel);
            sequel.end_returns = returns_at_once(parts.items[i], sequel);
        }
        break;
    case CXCursor_IfStmt:
        for (size_t i = 1; i < parts.count; i++)
            search(found, parts.items[i], sequel);
        break;
    case CXCursor_SwitchStmt:
        search(found, last, (struct sequel){sequel.end_returns, sequel.end_returns});
        break;
    case CXCursor_DoStmt:
        search(found, parts.items[0],
               (struct sequel){sequel.end_returns && is_macro_statement(statement),
                               sequel.end_returns});
        break;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
        search(found, last, (struct sequel){false, sequel.end_returns});
        break;
    case CXCursor_CXXTryStmt: /* its frame stays, to catch */
        break;
    default: /* a label, a case or an attribute, before its statement */
        search(found, last, sequel);
    }
}

cursors last_calls_in(CXCursor body)
{
    cursors found = {0};
    search(&found, body, (struct sequel){.end_returns = true});
    return found;
}
