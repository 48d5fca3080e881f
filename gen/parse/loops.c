/* A loop's bounds are seldom known, but its form says much about how often it runs. A `for` whose
 * body uses its counter does something else in each round, so it is taken to run once for each
 * element. Any other loop, such as one over time steps, over blocks or until convergence, is taken
 * to run a few times. Only the syntax tree counts, and never what a variable is called. */
#include "parse/loops.h"

static bool evaluates_within(CXCursor expression, int least, int most)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool within = clang_EvalResult_getKind(result) == CXEval_Int &&
                  clang_EvalResult_getAsLongLong(result) >= least &&
                  clang_EvalResult_getAsLongLong(result) <= most;
    clang_EvalResult_dispose(result);
    return within;
}

static bool has_small_bound(CXCursor condition)
{
    enum { SMALL = 16 };
    cursors sides =
        condition.kind == CXCursor_BinaryOperator ? children_of(condition) : (cursors){0};
    return sides.count == 2 &&
           (clang_getCursorReferenced(sides.items[1]).kind == CXCursor_NonTypeTemplateParameter ||
            evaluates_within(sides.items[1], 2, SMALL));
}

bool is_macro_statement(CXCursor do_statement)
{
    cursors parts = children_of(do_statement);
    return parts.count && evaluates_within(parts.items[parts.count - 1], 0, 0);
}

static enum CXChildVisitResult collect_variables(CXCursor cursor, CXCursor parent,
                                                 CXClientData list)
{
    (void)parent;
    if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr) {
        CXCursor named = clang_getCursorReferenced(cursor);
        if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl ||
            named.kind == CXCursor_FieldDecl)
            push((cursors *)list, named);
    }
    return CXChildVisit_Recurse;
}

static bool share_variable(CXCursor step, CXCursor body)
{
    cursors counters = {0}, used = {0};
    clang_visitChildren(step, collect_variables, &counters);
    clang_visitChildren(body, collect_variables, &used);
    each (counter, counters)
        each (variable, used)
            if (clang_equalCursors(*counter, *variable))
                return true;
    return false;
}

/* Whether a step is `i += size`, as in a loop over blocks. For an iterator that is a call. */
static bool strides(CXCursor step)
{
    if (step.kind == CXCursor_CallExpr)
        return clang_Cursor_getArgument(step, 1).kind == CXCursor_DeclRefExpr;
    cursors sides = step.kind == CXCursor_CompoundAssignOperator ? children_of(step) : (cursors){0};
    return sides.count == 2 && !evaluates_within(sides.items[1], INT32_MIN, INT32_MAX);
}

struct loop weigh_loop(CXCursor loop)
{
    if (loop.kind == CXCursor_DoStmt && is_macro_statement(loop))
        return (struct loop){0};
    /* The parts of a `for` end with its condition, its step and its body, where it has them. */
    cursors parts = loop.kind == CXCursor_ForStmt ? children_of(loop) : (cursors){0};
    if (parts.count > 2 && has_small_bound(parts.items[parts.count - 3]))
        return (struct loop){FEW_TIMES, FEW_TIMES};
    bool is_over_elements =
        loop.kind == CXCursor_CXXForRangeStmt ||
        (parts.count > 1 && !strides(parts.items[parts.count - 2]) &&
         share_variable(parts.items[parts.count - 2], parts.items[parts.count - 1]));
    return (struct loop){is_over_elements ? PER_ELEMENT : FEW_TIMES, PER_ELEMENT};
}
