/* A loop's bounds are seldom known, but its form says much about how often it runs. One that walks
 * through memory runs once for each element: it is a range-based `for`, or it subscripts or
 * dereferences a variable that it advances. So does a `while` that scans text or drains a
 * container. Any other loop, such as one over time steps or until convergence, is taken to run a
 * few times. Only the syntax tree counts, and never what a variable is called. */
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

static CXCursor without_wrapping(CXCursor expression)
{
    while (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr)
        expression = first_child(expression);
    return expression;
}

/* The variable or member that an expression is, or a null cursor. */
static CXCursor variable_in(CXCursor expression)
{
    expression = without_wrapping(expression);
    return expression.kind == CXCursor_DeclRefExpr || expression.kind == CXCursor_MemberRefExpr
               ? clang_getCursorReferenced(expression)
               : clang_getNullCursor();
}

static bool is_one_of(CXCursor variable, cursors variables)
{
    each (other, variables)
        if (clang_equalCursors(*other, variable))
            return true;
    return false;
}

bool uses_any(CXCursor code, cursors variables)
{
    if (!variables.count)
        return false;
    if ((code.kind == CXCursor_DeclRefExpr || code.kind == CXCursor_MemberRefExpr) &&
        is_one_of(variable_in(code), variables))
        return true;
    cursors parts = children_of(code);
    each (part, parts)
        if (uses_any(*part, variables))
            return true;
    return false;
}

bool is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_CXXForRangeStmt ||
           cursor.kind == CXCursor_WhileStmt ||
           (cursor.kind == CXCursor_DoStmt && !is_macro_statement(cursor));
}

bool is_macro_statement(CXCursor do_statement)
{
    cursors parts = children_of(do_statement);
    return parts.count && evaluates_within(parts.items[parts.count - 1], 0, 0);
}

/* An operator, built in or overloaded, with its operands. */
struct operation {
    const char *symbol; /* empty if it is no operator, or stands in a macro */
    cursors operands;
};

static const char *text_from(struct parser *parser, CXSourceLocation from, CXSourceLocation to)
{
    unsigned start, end;
    CXFile handle, other;
    clang_getFileLocation(from, &handle, NULL, NULL, &start);
    clang_getFileLocation(to, &other, NULL, NULL, &end);
    const char *text = handle == other ? text_between(file_for(parser, handle), start, end) : "";
    text = skip_comments(text);
    return copy_bytes(text, strspn(text, "+-*/=<>!&|^%~,"));
}

/* libclang 14 does not tell one built-in operator from another, so this reads the text beside the
 * first operand. */
static const char *symbol_of(struct parser *parser, CXCursor cursor, cursors operands)
{
    CXSourceRange whole = clang_getCursorExtent(cursor),
                  first = clang_getCursorExtent(operands.items[0]);
    if (operands.count > 1)
        return text_from(parser, clang_getRangeEnd(first),
                         clang_getRangeStart(clang_getCursorExtent(operands.items[1])));
    const char *prefix = text_from(parser, clang_getRangeStart(whole), clang_getRangeStart(first));
    return *prefix ? prefix : text_from(parser, clang_getRangeEnd(first), clang_getRangeEnd(whole));
}

/* In a template the call itself has no name, but one of its parts names the overloads. */
static const char *operator_called_by(CXCursor call)
{
    const char *name = name_of(call);
    cursors parts = *name ? (cursors){0} : children_of(call);
    each (part, parts)
        if (part->kind == CXCursor_DeclRefExpr && !is_operator_name(name))
            name = name_of(first_child(*part));
    return is_operator_name(name) ? name + strlen("operator") : "";
}

static struct operation operation_in(struct parser *parser, CXCursor cursor)
{
    struct operation operation = {"", {0}};
    if (cursor.kind == CXCursor_CallExpr) {
        for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
            push(&operation.operands, clang_Cursor_getArgument(cursor, (unsigned)i));
        operation.symbol = operation.operands.count ? operator_called_by(cursor) : "";
    } else if (cursor.kind == CXCursor_ArraySubscriptExpr) {
        operation = (struct operation){"[]", children_of(cursor)};
    } else if (cursor.kind == CXCursor_UnaryOperator || cursor.kind == CXCursor_BinaryOperator ||
               cursor.kind == CXCursor_CompoundAssignOperator) {
        operation.operands = children_of(cursor);
        operation.symbol =
            operation.operands.count ? symbol_of(parser, cursor, operation.operands) : "";
    }
    return operation;
}

struct search {
    struct parser *parser;
    cursors counters; /* the variables that the loop advances */
    bool strides;     /* by a variable's amount, as a loop over blocks does */
    bool found;
};

/* Finds `i++`, `i += 2` and `node = node->next`, but not in an inner `for`, whose own they are. */
static enum CXChildVisitResult find_counters(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    if (cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_CXXForRangeStmt)
        return CXChildVisit_Continue;
    struct operation operation = operation_in(search->parser, cursor);
    const char *symbol = operation.symbol;
    if (!*symbol || !operation.operands.items)
        return CXChildVisit_Recurse;
    CXCursor variable = variable_in(operation.operands.items[0]);
    if (clang_Cursor_isNull(variable))
        return CXChildVisit_Recurse;
    CXCursor amount = operation.operands.items[operation.operands.count - 1];
    bool adds = equal(symbol, "+=") || equal(symbol, "-=");
    if (adds || equal(symbol, "++") || equal(symbol, "--") ||
        (equal(symbol, "=") && uses_any(amount, (cursors){&variable, 1, 1})))
        push(&search->counters, variable);
    search->strides |= adds && !evaluates_within(amount, INT32_MIN, INT32_MAX);
    return CXChildVisit_Recurse;
}

/* Finds `v[i]`, `*p` and `p->x`, where `i` or `p` is a counter. */
static enum CXChildVisitResult find_element(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    struct operation operation = operation_in(search->parser, cursor);
    cursors operands = operation.operands;
    if (cursor.kind == CXCursor_MemberRefExpr) {
        CXCursor object = first_child(cursor);
        search->found |= is_one_of(variable_in(object), search->counters);
    } else if (equal(operation.symbol, "[]") || equal(operation.symbol, "->") ||
               (equal(operation.symbol, "*") && operands.count == 1)) {
        search->found |=
            operands.count && uses_any(operands.items[operands.count - 1], search->counters);
    }
    return search->found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* Finds a `switch`, or a comparison with a character. */
static enum CXChildVisitResult find_scan(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    cursors sides = cursor.kind == CXCursor_BinaryOperator ? children_of(cursor) : (cursors){0};
    search->found |=
        cursor.kind == CXCursor_SwitchStmt ||
        (sides.count == 2 && without_wrapping(sides.items[1]).kind == CXCursor_CharacterLiteral &&
         !equal(symbol_of(search->parser, cursor, sides), "<<"));
    return search->found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

/* Finds a member of another library's class, as in `!stack.empty()`, or a null pointer. */
static enum CXChildVisitResult find_end_test(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    CXCursor member = cursor.kind == CXCursor_MemberRefExpr ? clang_getCursorReferenced(cursor)
                                                            : clang_getNullCursor();
    search->found |= cursor.kind == CXCursor_CXXNullPtrLiteralExpr ||
                     cursor.kind == CXCursor_GNUNullExpr ||
                     (is_function(member) && !is_own(search->parser, member));
    return search->found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool search_in(CXCursor code, CXCursorVisitor find, struct search *search)
{
    if (find(code, code, search) == CXChildVisit_Recurse)
        clang_visitChildren(code, find, search);
    return search->found;
}

static bool is_in_macro(struct parser *parser, CXCursor loop)
{
    unsigned start;
    const struct file *file = file_at(parser, clang_getCursorLocation(loop), &start);
    const char *keyword = loop.kind == CXCursor_ForStmt  ? "for"
                          : loop.kind == CXCursor_DoStmt ? "do"
                                                         : "while";
    return !file || !starts_with(file->text + start, keyword) ||
           is_name_byte(file->text[start + strlen(keyword)]);
}

struct loop weigh_loop(struct parser *parser, CXCursor loop)
{
    static const struct loop over_elements = {PER_ELEMENT, PER_ELEMENT, {0}};
    cursors parts = children_of(loop);
    if (!is_loop(loop))
        return (struct loop){0};
    if (!parts.count || loop.kind == CXCursor_CXXForRangeStmt)
        return over_elements;
    bool is_for = loop.kind == CXCursor_ForStmt;
    if (is_for && parts.count > 2 && has_small_bound(parts.items[parts.count - 3]))
        return (struct loop){FEW_TIMES, FEW_TIMES, {0}};
    if (is_in_macro(parser, loop))
        return over_elements; /* its operators cannot be read, and most such macros are a "for each"
                               */

    size_t body = loop.kind == CXCursor_DoStmt ? 0 : parts.count - 1;
    struct search head = {.parser = parser}, all = {.parser = parser};
    for (size_t i = 0; i < parts.count; i++) {
        search_in(parts.items[i], find_counters, &all);
        if (i != body)
            search_in(parts.items[i], find_counters, &head);
    }
    bool is_counted = is_for && head.counters.count;
    for (size_t i = 0; i < parts.count; i++)
        if (search_in(parts.items[i], find_element, &all) ||
            (!is_counted && search_in(parts.items[i], i == body ? find_scan : find_end_test, &all)))
            return over_elements;
    return (struct loop){FEW_TIMES, PER_ELEMENT,
                         is_counted && !head.strides ? head.counters : (cursors){0}};
}
