/* Some ranges are beyond every parse: they are in a file that none includes, or their opener is
 * defined in another source, or its code cannot be followed. They must still be counted.
 *
 * A lead is a macro, a short function or a class whose text names NVTX, Kokkos or another lead, and
 * that opens more than it closes, or closes more than it opens. Each round finds all leads anew
 * from those of the round before, since a function that looked like a pop may turn out to have the
 * push as well. The rounds end when nothing changes. This is a guess from names that were not
 * resolved, so it never removes code by itself: it only finds ranges to report, and tells whether
 * an opener of --range pushes or pops. */
#include "migrate/leads.h"

enum { MOST_ROUNDS = 10 };

/* The most tokens in a function that is a lead. One that only passes a call on to another lead is
 * short, and a wrong guess must not spread to all that call it. */
enum { MOST_WITH_NVTX = 300, MOST_TO_OPEN = 120, MOST_TO_CLOSE = 30 };

struct lead {
    const char *name; /* qualified */
    unsigned effects;
    struct lead *next; /* of the same unqualified name */
};

/* A member's bare name counts only inside its class. */
static bool can_mean(const struct context *context, const char *written, const char *qualified)
{
    if (equal(written, qualified) || ends_with(written, format("::%s", qualified)))
        return true;
    if (!ends_with(qualified, format("::%s", written)))
        return false;
    const char *outer = copy_bytes(qualified, strlen(qualified) - strlen(written));
    return strstr(written, "::") || starts_with(context->function, outer);
}

unsigned effects_of_lead(const struct context *context, const char *written)
{
    const char *last = last_part(written);
    const struct primitive *primitive = primitive_named(NULL, last);
    if (primitive && (!*primitive->space || mentions(written, primitive->space) ||
                      mentions(written, "Profiling")))
        return primitive->effects;
    unsigned effects = 0;
    for (const struct lead *one = map_get(&context->library->leads, last); one; one = one->next)
        effects |= can_mean(context, written, one->name) ? one->effects : 0;
    return effects;
}

/* In a function, a range that an object holds or a literal names is the function's own. */
static unsigned effects_in(const struct context *context, struct phrase code, bool is_function)
{
    unsigned effects = 0, opened = 0, closed = 0;
    bool has_own = false;
    for (const struct token *at = code.first; at < code.end; at++) {
        if (!is_identifier(at) || (at > code.first && is_among(at - 1, " . -> ")))
            continue;
        struct qualified name = read_qualified(at, code.end);
        unsigned own = effects_of_lead(context, name.name) & ~(unsigned)MARKS;
        has_own |=
            own & HOLDS || (own & OPENS && name.end + 1 < code.end && is_string(name.end + 1));
        opened += (own & (PUSHES | STARTS)) != 0;
        closed += (own & CLOSES) != 0;
        effects |= own;
        while (at + 2 < code.end && is(at + 1, "::") && is_identifier(at + 2))
            at += 2;
    }
    if (opened && closed) /* a pop before a jump is no further pop */
        return closed > opened && !find_token(code, "return") && !find_token(code, "continue") &&
                       !find_token(code, "break")
                   ? effects & CLOSES
                   : 0;
    return is_function && has_own ? 0 : effects;
}

static size_t ranges_defined_by(const struct context *context, const char *macro)
{
    const definitions *list = map_get(&context->library->macros, macro);
    size_t most = 0;
    for (size_t i = 0; list && i < list->count; i++) {
        struct phrase body = phrase_of(list->items[i]);
        size_t count = 0;
        for (const struct token *at = find_token(body, "{"); at && at < body.end;) {
            struct qualified name = read_qualified(at, body.end);
            count +=
                *name.name &&
                (effects_of_lead(context, name.name) & OPENS ||
                 (contains(context->library->openers, name.name) &&
                  effects_by_pairing(&context->library->pairings, name.name, false, true) & OPENS));
            at = name.end > at ? name.end : at + 1;
        }
        most = count > most ? count : most;
    }
    return most;
}

size_t unexpanded_ranges(const struct context *context, const struct token *use)
{
    if (!is_macro(context->library, use) || is_parsed(context->library, context->code, use->start))
        return 0;
    each (function, context->code->sketch.functions) {
        struct phrase code = tokens_in(context->code, function->extent);
        if (function->has_body && code.first <= use && use < code.end &&
            until(code.first, code.end, " { ").end < use)
            return 0;
    }
    return ranges_defined_by(context, use->text);
}

struct round {
    struct map leads;
    uint64_t sum; /* of the leads' hashes, to tell whether the round changed anything */
};

static void add_lead(struct round *round, const char *name, unsigned effects)
{
    if (!effects)
        return;
    void **slot = map_slot(&round->leads, last_part(name));
    for (const struct lead *one = *slot; one; one = one->next)
        if (equal(one->name, name))
            return;
    struct lead *lead = NEW(struct lead);
    *lead = (struct lead){name, effects, *slot};
    *slot = lead;
    round->sum += hash_bytes(name, strlen(name)) * effects;
}

static bool names_primitive(struct phrase code)
{
    each_token (at, code)
        if (primitive_named(NULL, at->text))
            return true;
    return false;
}

static void add_function(struct round *round, const struct context *context, struct extent extent)
{
    struct phrase body = tokens_in(context->code, extent);
    body.first = until(body.first, body.end, " { ").end;
    long size = body.end - body.first;
    unsigned effects = size <= MOST_WITH_NVTX ? effects_in(context, body, true) : 0;
    if (effects && !names_primitive(body) &&
        size > (effects & OPENS ? MOST_TO_OPEN : MOST_TO_CLOSE))
        return;
    const char *name = context->function, *last = last_part(name);
    if (!effects || *last == '~')
        return;
    if (!ends_with(format("::%s", name), format("::%s::%s", last, last)))
        add_lead(round, name, effects);
    else if (effects & OPENS) /* a constructor */
        add_lead(round, last, HOLDS);
}

static void add_file(struct round *round, struct context context)
{
    each (item, context.code->sketch.functions)
        if (item->has_body)
            add_function(round, &(struct context){context.library, context.code, item->name},
                         item->extent);
    each (macro, context.code->macros) {
        struct phrase body = {macro->items + 1, macro->items + macro->count};
        add_lead(round, macro->items[0].text, effects_in(&context, body, false));
    }
    struct phrase all = phrase_of(context.code->tokens);
    each_token (at, all)
        if (is(at, "using") && at + 3 < all.end && is(at + 2, "="))
            add_lead(round, at[1].text,
                     effects_of_lead(&context, read_qualified(at + 3, all.end).name) & HOLDS);
}

/* What a parse found at one use of a macro or a class holds for the uses that none saw. */
static void add_found(struct round *round, const struct unit *unit)
{
    each (at, unit->statements) {
        const struct statement *one = *at;
        if (one->opener && (one->is_macro || one->effects & HOLDS) &&
            !primitive_named(NULL, last_part(one->opener)))
            add_lead(round, one->opener, one->effects & ~(unsigned)MARKS);
    }
}

void find_leads(struct library *library, const struct unit *unit)
{
    uint64_t sum = 0;
    for (int count = 0; count < MOST_ROUNDS; count++) {
        struct round round = {0};
        add_found(&round, unit);
        each (code, library->files)
            if (!is_tool_header((*code)->path))
                add_file(&round, (struct context){library, *code, ""});
        library->leads = round.leads;
        if (round.sum == sum)
            return;
        sum = round.sum;
    }
}
