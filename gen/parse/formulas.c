/* An annotation cannot name what only the opener knows, so a condition or a payload has to be put
 * in the caller's words. `if (on)` in a constructor becomes the argument that `on` was given, and
 * `if (!(p))` in a macro becomes `!` and the macro's argument. The search steps back through
 * parameters, members and results until the statement spells the value. It gives up at a conversion
 * that could change the answer, and at any operator but those of logic and comparison. */
#include "parse/formulas.h"

#include "parse/owners.h"

static CXType type_of(CXCursor code)
{
    return clang_getCanonicalType(clang_getCursorType(code));
}

static bool is_number(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble) || type.kind == CXType_Enum;
}

/* A macro's own `a && b` also starts and ends in its arguments, but its operator is not there. */
static bool is_spelled(const struct trail *trail, struct term term)
{
    cursors operands = operands_of(unwrapped(term.code));
    if (operands.count == 2 && unwrapped(term.code).kind == CXCursor_BinaryOperator) {
        struct extent left = written_at(trail, (struct term){operands.items[0], term.frame});
        struct extent right = written_at(trail, (struct term){operands.items[1], term.frame});
        const char *between = text_between(trail->file, left.end, right.start);
        if (!left.end || right.start < left.end ||
            !strstr(between, operator_of(unwrapped(term.code))))
            return false;
    }
    return written_at(trail, term).end;
}

static bool keeps_value(CXType from, CXType to, enum reading reading)
{
    if (is_dependent(from) || is_dependent(to))
        return reading == FOR_NUMBER || (reading == FOR_TRUTH && to.kind == CXType_Bool) ||
               clang_equalTypes(from, to);
    if (reading == FOR_NUMBER)
        return is_number(from);
    if (from.kind == to.kind || from.kind == CXType_Bool || (is_indirect(to) && !is_number(from)))
        return true;
    bool is_wider = from.kind <= CXType_Int128 && is_number(from) && is_number(to) &&
                    clang_Type_getSizeOf(from) <= clang_Type_getSizeOf(to);
    return reading == FOR_TRUTH && (to.kind == CXType_Bool || is_wider);
}

/* The operand of parentheses or of a cast, or the null cursor. */
static CXCursor inside_of(CXCursor code)
{
    return clang_equalCursors(bare(code), code) ? clang_getNullCursor()
                                                : operands_of(code).items[0];
}

static bool add_constant(CXCursor code, pieces *out)
{
    bool is_pointer =
        code.kind == CXCursor_CXXNullPtrLiteralExpr || code.kind == CXCursor_GNUNullExpr;
    CXEvalResult result =
        code.kind == CXCursor_IntegerLiteral || code.kind == CXCursor_CXXBoolLiteralExpr
            ? clang_Cursor_Evaluate(code)
            : NULL;
    /* An unsigned literal would change how the other side is compared. */
    const char *suffix =
        result && clang_EvalResult_isUnsignedInt(result) && code.kind == CXCursor_IntegerLiteral
            ? type_of(code).kind == CXType_UInt ? "u" : "ull"
            : "";
    const char *text = !result   ? "0"
                       : *suffix ? format("%llu%s", clang_EvalResult_getAsUnsigned(result), suffix)
                                 : format("%lld", clang_EvalResult_getAsLongLong(result));
    if (result || is_pointer)
        push(out,
             {PIECE_TEXT, .text = code.kind == CXCursor_CXXNullPtrLiteralExpr ? "nullptr" : text});
    clang_EvalResult_dispose(result);
    return result || is_pointer;
}

static bool add_operation(struct trail *trail, struct term term, pieces *out)
{
    const char *sign = operator_of(term.code);
    cursors operands = operands_of(term.code);
    bool is_logic = is_one_of(sign, " ! && || ");
    if (!is_logic && !is_one_of(sign, " == != < <= > >= "))
        return false;
    push(out, {PIECE_TEXT, .text = "("});
    each (operand, operands) {
        if (operand + 1 == operands.items + operands.count)
            push(out, {PIECE_TEXT, .text = operands.count == 1 ? sign : format(" %s ", sign)});
        /* The operator converts its operands again, wherever it is written. */
        if (!add_formula(trail, (struct term){unwrapped(*operand), term.frame},
                         is_logic ? FOR_TRUTH : FOR_COMPARISON, out))
            return false;
    }
    push(out, {PIECE_TEXT, .text = ")"});
    return true;
}

/* Code of the statement's own must be safe to leave out while the range is off. */
static bool add_spelled(struct trail *trail, struct term term, pieces *out)
{
    struct extent at = written_at(trail, term);
    cursors code = {0};
    push(&code, term.code);
    push(out, {PIECE_CODE, .code = at});
    return !summarize(trail->prover, code, at).is_busy;
}

bool add_formula(struct trail *trail, struct term term, enum reading reading, pieces *out)
{
    for (int steps = 0; steps < MOST_STEPS && trail->terms++ < MOST_TERMS; steps++) {
        if (!term.frame)
            push(&trail->used, term.code);
        if (is_spelled(trail, term))
            return add_spelled(trail, term, out);
        CXCursor inner = inside_of(term.code);
        if (!is_null(inner) && !keeps_value(type_of(inner), type_of(term.code), reading))
            return false;
        struct term next =
            is_null(inner) ? step_back(trail, term) : (struct term){inner, term.frame};
        if (is_null(next.code))
            return add_constant(term.code, out) || add_operation(trail, term, out);
        /* An argument's own conversion to its parameter is spelled like the argument. */
        if (is_null(inner) &&
            !keeps_value(type_of(unwrapped(next.code)), type_of(term.code), reading))
            return false;
        term = next;
    }
    return false;
}

static bool names_callers_value(const struct trail *trail, struct term term)
{
    CXCursor named = clang_getCursorReferenced(term.code);
    if (term.code.kind == CXCursor_CXXThisExpr)
        return true;
    if (term.code.kind == CXCursor_MemberRefExpr)
        return !operands_of(term.code).count;
    if (term.code.kind != CXCursor_DeclRefExpr || named.kind == CXCursor_EnumConstantDecl ||
        equal(space_of(named), "std"))
        return false;
    return written_at(trail, term).end || (is_function(clang_getCursorSemanticParent(named)) &&
                                           !is_declared_in(named, trail->extent));
}

static bool depends_within(const struct trail *trail, struct term term, unsigned *steps)
{
    if (++*steps > MOST_TERMS)
        return true;
    if (term.code.kind == CXCursor_UnaryExpr || term.code.kind == CXCursor_SizeOfPackExpr)
        return false;
    struct term next = step_back(trail, term);
    if (!is_null(next.code))
        return depends_within(trail, next, steps);
    if (!term.frame && names_callers_value(trail, term))
        return true;
    cursors operands = operands_of(term.code);
    each (operand, operands)
        if (depends_within(trail, (struct term){*operand, term.frame}, steps))
            return true;
    return false;
}

bool depends_on_caller(const struct trail *trail, struct term term)
{
    unsigned steps = 0;
    return depends_within(trail, term, &steps);
}
