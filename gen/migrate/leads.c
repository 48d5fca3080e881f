/* Some ranges are beyond every parse: they are in a file that none includes, or their opener is
 * defined in another source, or its code cannot be followed. They must still be counted.
 *
 * A lead is a macro, function or class whose text names NVTX, Kokkos or another lead, and that does
 * not close all that it opens. The set grows until nothing is added. This is a guess from names that
 * were not resolved, so it never removes code by itself: it only finds ranges to report, and tells
 * whether an opener of --range pushes or pops. */
#include "migrate/leads.h"

#include "driver/outline.h"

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
    if (primitive && (!*primitive->space || mentions(written, primitive->space) || mentions(written, "Profiling")))
        return primitive->effects;
    unsigned effects = 0;
    for (const struct lead *one = map_get(&context->library->leads, last); one; one = one->next)
        effects |= can_mean(context, written, one->name) ? one->effects : 0;
    return effects;
}

/* With `forwards`, a range that the code holds or names itself is its own, and does not count. */
static unsigned effects_in(const struct context *context, struct phrase code, bool forwards)
{
    unsigned effects = 0;
    for (const struct token *at = code.first; at < code.end; at++) {
        if (!is_identifier(at) || (at > code.first && is_among(at - 1, " . -> ")))
            continue;
        struct qualified name = read_qualified(at, code.end);
        unsigned own = effects_of_lead(context, name.name) & ~(unsigned)MARKS;
        if (forwards && (own & HOLDS || (own & OPENS && name.end + 1 < code.end && is_string(name.end + 1))))
            return 0;
        effects |= own;
        while (at + 2 < code.end && is(at + 1, "::") && is_identifier(at + 2))
            at += 2;
    }
    return effects & (PUSHES | STARTS) && effects & CLOSES ? 0 : effects;
}

static bool add_lead(struct library *library, const char *name, unsigned effects)
{
    if (!effects)
        return false;
    void **slot = map_slot(&library->leads, last_part(name));
    for (const struct lead *one = *slot; one; one = one->next)
        if (equal(one->name, name))
            return false;
    struct lead *lead = NEW(struct lead);
    *lead = (struct lead){name, effects, *slot};
    *slot = lead;
    return true;
}

static bool add_function(struct library *library, const struct code *code,
                         const struct outline_item *item)
{
    struct phrase body = tokens_in(code, item->extent);
    body.first = until(body.first, body.end, " { ").end;
    unsigned effects = effects_in(&(struct context){library, code, item->name}, body, true);
    const char *last = last_part(item->name);
    const char *class = last > item->name ? copy_bytes(item->name, (size_t)(last - item->name) - 2) : "";
    if (!equal(last_part(class), last))
        return *last != '~' && add_lead(library, item->name, effects);
    return effects & OPENS && (add_lead(library, class, HOLDS) || add_lead(library, last, HOLDS));
}

void find_leads(struct library *library)
{
    LIST(outline) outlines = {0};
    each (code, library->files)
        push(&outlines, read_outline(text_of((*code)->text)));
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < library->files.count; i++) {
            const struct code *code = library->files.items[i];
            if (is_tool_header(code->path))
                continue;
            struct context context = {library, code, ""};
            each (macro, code->macros) {
                struct phrase body = {macro->items + 1, macro->items + macro->count};
                grew |= add_lead(library, macro->items[0].text, effects_in(&context, body, false));
            }
            each (item, outlines.items[i])
                grew |= item->kind == ITEM_DEFINITION && add_function(library, code, item);
        }
    }
}
