/* --range may name a macro that is empty in every branch, or a function of another library. No
 * definition then tells whether it pushes, pops or lasts to the end of its block, but its uses do.
 *
 * A use closes the latest use that is still open in its block or one around it, if the two have
 * different names and it brings no argument of its own: END() and END("a") close BEGIN("a"), while
 * STEP("b") does not. Any other use is open from there on. A macro that names an opener counts as
 * that opener. The counts only give each name its role. Which pop ends which push is checked later,
 * function by function, and a range whose pops do not fit stays. */
#include "parse/pairs.h"

struct use {
    struct pairing *pairing;
    const struct token *arguments, *end;
    unsigned depth; /* of braces */
};

static bool is(const struct token *token, const char *text)
{
    return equal(token->text, text);
}

/* Has no pairing unless the name starts a statement, as a declaration's does not. */
static struct use read_use(const struct code *code, const struct token *name, struct use use)
{
    const struct token *start = name, *end = code->tokens.items + code->tokens.count;
    while (start - 2 > code->tokens.items && is(start - 1, "::"))
        start -= 1 + is_name_byte(*start[-2].text);
    use.arguments = use.end = name + 1;
    bool has_list = use.end < end && strchr("(<", *use.end->text);
    for (int depth = 0; has_list && use.end < end; use.end++) {
        if (is(use.end, "(") && !depth++)
            use.arguments = use.end + 1;
        if (is(use.end, ")") && !--depth)
            break;
    }
    bool follows_word = is_name_byte(*start[-1].text) && start[-1].line == start->line;
    return follows_word || strchr(",*&", *start[-1].text) ? (struct use){0} : use;
}

static bool closes(const struct use *use, const struct use *open)
{
    for (const struct token *at = use->arguments; at < use->end; at++) {
        const struct token *same = open->arguments;
        while (same < open->end && !is(same, at->text))
            same++;
        if (same == open->end)
            return false;
    }
    return use->pairing != open->pairing;
}

static void count_uses(const struct map *pairings, const struct code *code)
{
    LIST(struct use) open = {0};
    unsigned depth = 0;
    each (at, code->tokens) {
        depth += is(at, "{");
        depth -= depth && is(at, "}");
        while (open.count && open.items[open.count - 1].depth > depth)
            open.count--;
        struct use use = {map_get(pairings, at->text), .depth = depth};
        if (!use.pairing || !depth || !(use = read_use(code, at, use)).pairing)
            continue;
        const struct use *last = open.count ? &open.items[open.count - 1] : NULL;
        if (last && closes(&use, last)) {
            use.pairing->closes++;
            last->pairing->closed++;
            open.count -= last->depth == depth;
        } else {
            use.pairing->opens++;
            push(&open, use);
        }
    }
}

static void add_macros(struct map *pairings, const struct code *const *files, size_t count)
{
    for (size_t known = 0; known != pairings->count;) {
        known = pairings->count;
        for (size_t file = 0; file < count; file++)
            each (macro, files[file]->macros)
                for (size_t i = 1; i < macro->count; i++) {
                    struct pairing *named = map_get(pairings, macro->items[i].text);
                    if (named && !map_get(pairings, macro->items[0].text))
                        *map_slot(pairings, macro->items[0].text) = named;
                }
    }
}

struct map pair_openers(const struct code *const *files, size_t count, strings openers)
{
    struct map pairings = {0};
    each (opener, openers)
        *map_slot(&pairings, last_part(*opener)) = NEW(struct pairing);
    add_macros(&pairings, files, count);
    for (size_t i = 0; openers.count && i < count; i++)
        count_uses(&pairings, files[i]);
    return pairings;
}
