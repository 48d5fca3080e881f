#include "parse/loops.h"

#include "parse/conventions.h"

#include <ctype.h>

bool evaluates_within(CXCursor expression, int least, int most)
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

static bool counts_rounds(const char *condition)
{
    strings stems = STRINGS("iter", "maxit", "step", "epoch", "level", "sweep", "round", "cycle",
                            "restart", "stage", "frame", "time", "converg");
    if (strstr(condition, "!=")) /* as with iterators */
        return false;
    each (stem, stems)
        if (strcasestr(condition, *stem))
            return true;
    return has_word(condition, " pass passes tol tolerance ");
}

/* A name in some code, and the code's nearest bytes on either side. */
struct use {
    const char *name, *before, *after;
    bool is_in_brackets;
};

typedef LIST(struct use) uses;

/* The code starts with two bytes that are neither names nor spaces. */
static uses uses_in(const char *code)
{
    uses found = {0};
    int brackets = 0;
    for (const char *at = code; *at; at++) {
        brackets += (*at == '[') - (*at == ']');
        if (!is_name_byte(*at) || is_name_byte(at[-1]))
            continue;
        const char *before = at - 1, *after = at;
        while (isspace((unsigned char)*before))
            before--;
        while (is_name_byte(*after))
            after++;
        push(&found, {copy_bytes(at, (size_t)(after - at)), before,
                      after + strspn(after, " \t\r\n"), brackets > 0});
    }
    return found;
}

static strings advanced_in(const char *code)
{
    strings names = {0};
    uses all = uses_in(format(";;%s", code));
    each (use, all)
        if ((strchr("+-", *use->before) && use->before[-1] == *use->before) ||
            (*use->after && strchr("+-", *use->after) &&
             (use->after[1] == *use->after || use->after[1] == '=')) ||
            (use > all.items && equal(use[-1].name, use->name) && *use->before == '='))
            push(&names, use->name);
    return names;
}

static bool reaches_elements(const char *code, strings counters)
{
    uses all = uses_in(format(";;%s", code));
    each (use, all) {
        const char *operand = use->before - 1;
        while (isspace((unsigned char)*operand))
            operand--;
        bool is_pointer =
            starts_with(use->after, "->") ||
            (*use->before == '*' && !is_name_byte(*operand) && !strchr(")]", *operand));
        if ((use->is_in_brackets || is_pointer) && contains(counters, use->name))
            return true;
    }
    return false;
}

/* A counter that indexes nothing here may do so in a callee, unless it stands for time or a block.
 */
static const char *index_among(strings counters, const char *step, const char *inside)
{
    const char *stride = strstr(step, "+=");
    if (!counters.count || (stride && !strpbrk(stride, "0123456789")) || mentions(inside, "dt") ||
        has_word(counters.items[0], " t it l lev "))
        return NULL;
    return counters.items[0];
}

struct loop weigh_loop(struct parser *parser, CXCursor loop)
{
    static const struct loop over_elements = {PER_ELEMENT, PER_ELEMENT, NULL};
    cursors parts = children_of(loop);
    if (!parts.count || loop.kind == CXCursor_CXXForRangeStmt)
        return over_elements;
    CXCursor last = parts.items[parts.count - 1];
    bool is_do = loop.kind == CXCursor_DoStmt, is_for = loop.kind == CXCursor_ForStmt;
    if (is_do && evaluates_within(last, 0, 0)) /* how a macro makes a statement */
        return (struct loop){0};
    if (is_for && parts.count > 2 && has_small_bound(parts.items[parts.count - 3]))
        return (struct loop){FEW_TIMES, FEW_TIMES, NULL};

    unsigned start;
    const struct file *file = file_at(parser, clang_getCursorLocation(loop), &start);
    struct extent body = extent_in(parser, file, is_do ? parts.items[0] : last);
    const char *inside = text_between(file, body.start, body.end);
    const char *head = is_do ? text_between(file, body.end, extent_in(parser, file, loop).end)
                             : text_between(file, start, body.start);
    const char *first = strchr(head, ';'), *step = strrchr(head, ';');
    if (is_for ? first == step : !mentions(head, "while"))
        return over_elements; /* a macro's */
    const char *condition = is_for ? copy_bytes(first, (size_t)(step - first)) : head;
    if (counts_rounds(condition))
        return (struct loop){FEW_TIMES, PER_ELEMENT, NULL};

    strings counters = advanced_in(is_for ? step : head);
    bool is_counted = is_for && counters.count;
    if (!mentions(inside, "for"))
        push_all(&counters, advanced_in(inside));
    /* As a parser or a traversal goes. */
    bool scans =
        !is_counted && (mentions(inside, "switch") || strstr(inside, "= '") ||
                        strstr(inside, "='") || has_word(head, " empty next null nullptr "));
    if (scans || reaches_elements(format("%s;%s", head, inside), counters))
        return over_elements;
    return (struct loop){FEW_TIMES, PER_ELEMENT,
                         is_counted ? index_among(counters, step, inside) : NULL};
}
