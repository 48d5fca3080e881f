/* A gate is a test that must pass for a call to be reached: the condition of an `if`, of `?:`, of
 * `&&` or of `||` around it, or the opposite of one that returns before it. A gate that the caller
 * decides becomes part of the range's condition. Any other is one of the library's own switches,
 * which nvgen's replace. A test whose two sides both have the effect is no gate. */
#include "parse/gates.h"

#include "parse/formulas.h"

struct gates {
    struct trail *trail;
    unsigned effects;
    struct formula condition;
};

static bool is_true(pieces formula, CXCursor code)
{
    CXEvalResult result =
        code.kind == CXCursor_IntegerLiteral || code.kind == CXCursor_CXXBoolLiteralExpr
            ? clang_Cursor_Evaluate(code)
            : NULL;
    bool answer = result ? clang_EvalResult_getAsLongLong(result)
                         : code.kind == CXCursor_StringLiteral || function_word(code);
    clang_EvalResult_dispose(result);
    return formula.count == 1 && answer;
}

static void add_gate(struct gates *gates, struct term test, bool must_hold)
{
    struct trail *trail = gates->trail;
    CXCursor code = unwrapped(test.code);
    cursors operands = operands_of(code);
    const char *sign = operator_of(code);
    size_t used = trail->used.count;
    pieces formula = {0};
    bool has_formula = add_formula(trail, test, FOR_TRUTH, &formula);
    bool is_argument = has_formula && formula.count == 1 && formula.items[0].kind == PIECE_CODE;
    if (!is_argument && (equal(sign, "!") || equal(sign, must_hold ? "&&" : "||"))) {
        trail->used.count = used;
        each (operand, operands)
            add_gate(gates, (struct term){*operand, test.frame}, must_hold != equal(sign, "!"));
    } else if (!is_argument && !depends_on_caller(trail, test)) {
        trail->used.count = used;
    } else if (!has_formula) {
        gates->condition.is_unknown = true;
    } else if (!must_hold ||
               !is_true(formula, unwrapped(trail->used.items[trail->used.count - 1]))) {
        pieces *all = &gates->condition.pieces;
        if (all->count)
            push(all, {PIECE_TEXT, .text = " && "});
        if (!must_hold)
            push(all, {PIECE_TEXT, .text = "!"});
        each (piece, formula)
            push(all, *piece);
    }
}

static struct summary summary_at(const struct gates *gates, CXCursor code)
{
    cursors one = {0};
    push(&one, code);
    return summarize(gates->trail->prover, one, gates->trail->extent);
}

/* For code that chooses in a way that is not followed, such as a switch. */
static void doubt_tests(struct gates *gates, struct term code)
{
    cursors tests = operands_of(code.code);
    each (test, tests)
        gates->condition.is_unknown |=
            depends_on_caller(gates->trail, (struct term){*test, code.frame});
}

static bool ends_in_return(CXCursor code)
{
    cursors parts = code.kind == CXCursor_CompoundStmt ? children_of(code) : (cursors){0};
    return parts.count ? ends_in_return(parts.items[parts.count - 1])
                       : code.kind == CXCursor_ReturnStmt;
}

static void add_early_return(struct gates *gates, struct term statement)
{
    struct summary summary = summary_at(gates, statement.code);
    cursors parts = children_of(statement.code);
    if (!summary.returns || summary.effects & gates->effects)
        return;
    if (statement.code.kind == CXCursor_IfStmt && parts.count == 2 &&
        ends_in_return(parts.items[1])) {
        add_gate(gates, (struct term){parts.items[0], statement.frame}, false);
        return;
    }
    doubt_tests(gates, statement);
    each (part, parts)
        add_early_return(gates, (struct term){*part, statement.frame});
}

static void add_choice(struct gates *gates, const struct descent *step)
{
    const CXCursor *parts = step->children.items;
    size_t test = parts[0].kind == CXCursor_VarDecl || parts[0].kind == CXCursor_DeclStmt;
    if (step->index <= test)
        return;
    for (size_t other = test + 1; other < step->children.count; other++)
        if (other != step->index && summary_at(gates, parts[other]).effects & gates->effects)
            return;
    if (step->children.count > test + 3)
        doubt_tests(gates, step->parent);
    else
        add_gate(gates, (struct term){parts[test], step->parent.frame}, step->index == test + 1);
}

static void add_gates(struct gates *gates, const struct descent *step)
{
    if (!step)
        return;
    add_gates(gates, step->outer);
    enum CXCursorKind kind = step->parent.code.kind;
    const char *sign = operator_of(step->parent.code);
    const struct frame *frame = step->parent.frame;
    if (kind == CXCursor_IfStmt || kind == CXCursor_ConditionalOperator)
        add_choice(gates, step);
    else if (step->index && is_one_of(sign, " && || "))
        add_gate(gates, (struct term){step->children.items[0], frame}, equal(sign, "&&"));
    else if (kind == CXCursor_SwitchStmt || kind == CXCursor_WhileStmt || kind == CXCursor_ForStmt)
        doubt_tests(gates, step->parent);
    for (size_t i = 0; kind == CXCursor_CompoundStmt && i < step->index; i++)
        add_early_return(gates, (struct term){step->children.items[i], frame});
}

struct formula read_condition(struct trail *trail, const struct descent *path, unsigned effects)
{
    struct gates gates = {.trail = trail, .effects = effects};
    add_gates(&gates, path);
    return gates.condition;
}
