/* Decides what each range of a function becomes.
 *
 * The first range becomes the function's annotation if nothing of note runs before it or after it.
 * The others become phases, of which a block has one at a time. A range that fits neither gets a
 * reason and stays. That can change what the others are nested in, so the choice is repeated until
 * no more ranges drop out. */
#include "migrate/placement.h"

#include "migrate/operands.h"

/* The range that the statement at a token opens or pops, with the statement's end; or null. */
static const struct range *range_at(const struct host *host, const struct token **at)
{
    each (range, host->ranges) {
        const struct token *end = *at == range->statement.first ? range->statement.end
                                  : *at == range->pop.first     ? range->pop.end
                                                                : NULL;
        each (pop, range->early_pops)
            end = *at == pop->first ? pop->end : end;
        if (end)
            return *at = end, range;
    }
    return NULL;
}

const struct token *next_kept(const struct host *host, const struct token *at)
{
    const struct token *next = at;
    for (const struct range *range; (range = range_at(host, &next)) && is_migrated(range);)
        at = next;
    return at;
}

const struct conditional *switch_around(const struct host *host, struct phrase statement)
{
    const struct conditional *branch = statement.first->branch;
    if (!branch || branch == host->body.first->branch || branch->has_others)
        return NULL;
    const struct token *all = host->context.code->tokens.items;
    return next_kept(host, all + branch->first) == all + branch->end ? branch : NULL;
}

static const struct conditional *branch_of(const struct host *host, struct phrase statement)
{
    return switch_around(host, statement) ? statement.first->branch->parent
                                          : statement.first->branch;
}

static bool is_unseen(const struct host *host, const struct conditional *branch)
{
    return branch && !is_parsed(host->context.library, host->context.code, branch->opening.end);
}

bool has_ranged_destructor(const struct host *host, struct phrase code)
{
    each_token (at, code)
        if (is_identifier(at + 1) || is(at + 1, "<"))
            if (is_identifier(at) && map_get(host->ranged, format("~%s", at->text)))
                return true;
    return false;
}

/* Whether every call reaches it, with nothing done before, in any configuration. An #if around all
 * the body leaves it empty in the others. */
static bool comes_first(const struct host *host, const struct range *range)
{
    const struct conditional *branch = branch_of(host, range->statement);
    const struct token *all = host->context.code->tokens.items, *at = host->body.first + 1;
    if (branch != host->body.first->branch &&
        (!branch || all + branch->first != at || all + branch->end != host->body.end - 1))
        return false;
    struct phrase before = {at, range->statement.first};
    each_token (token, before)
        if (is_unseen(host, token->branch) && !is_unseen(host, host->body.first->branch))
            return false;
    return !has_ranged_destructor(host, before) && is_idle(&host->context, before);
}

static bool comes_last(const struct host *host, const struct range *range)
{
    if (!range->pop.first)
        return true;
    struct phrase rest = {range->pop.end, host->body.end - 1};
    return (is_empty(rest) || is_plain_return(rest)) && !has_ranged_destructor(host, host->body);
}

static const char *fault_of(const struct host *host, struct range *range)
{
    const struct opening *opening = &range->opening;
    if (!host->site || is_unseen(host, branch_of(host, range->statement)))
        return "no parse saw it; add a FILE that includes it, or a --config for its #if";
    if (opening->fault)
        return opening->fault;
    if (opening->other_work) {
        range->is_unproven = true;
        return format("%s also %s; if nothing needs that, pass %s", opening->opener,
                      opening->other_work, options_for(range));
    }
    if (host->site->function->body->obstacle)
        return format("its function takes no guard (%s)",
                      explain(host->site->function->body->obstacle));
    phrases pops = range->early_pops;
    each (pop, pops)
        if (!switch_around(host, *pop) != !switch_around(host, range->statement))
            return "its push and its pop are under different #if branches";
    if (range->pop.first && branch_of(host, range->pop) != branch_of(host, range->statement))
        return "its push and its pop are under different #if branches";
    if (host->site->function->is_broken &&
        (opening->name.values.count || opening->payload.pieces.count ||
         opening->condition.pieces.count))
        return "clang could not read its function's types, which an expression needs";
    return NULL;
}

static bool encloses(const struct range *outer, const struct range *inner)
{
    return outer < inner && outer->opening.effects != MARKS &&
           inner->statement.first < (outer->pop.first ? outer->pop.first : outer->block.end);
}

const struct range *object_around(const struct host *host, const struct range *range)
{
    each (outer, host->ranges)
        if (encloses(outer, range) && outer->opening.effects & HOLDS && !is_migrated(outer) &&
            outer->block.first == range->block.first)
            return outer;
    return NULL;
}

/* A block has one phase at a time, and what ends that comes after the block's destructors. */
static const char *fault_of_nesting(const struct host *host, const struct range *range,
                                    const struct range *whole)
{
    static const char advice[] = "and a block has one phase at a time; give the inner one braces";
    const struct range *object = object_around(host, range);
    if (object && (!range->pop.first || range->early_pops.count))
        return format("a phase would outlast the range at line %u; give it braces",
                      object->place.line);
    each (other, host->ranges) {
        bool competes =
            other != whole && is_migrated(other) && other->block.first == range->block.first;
        if (competes && encloses(other, range) && !range->pop.first)
            return format("it lies in the range at line %u, %s", other->place.line, advice);
        if (competes && encloses(range, other) && other->pop.first)
            return format("the range at line %u lies in it, %s", other->place.line, advice);
        if (encloses(other, range) && other->reason && other->early_pops.count &&
            range->early_pops.count)
            return format("it is popped early with the range at line %u, which stays",
                          other->place.line);
    }
    return NULL;
}

static const char *fault_as_phase(const struct host *host, const struct range *range,
                                  const struct range *whole)
{
    each (value, range->opening.name.values)
        if (value->code.end < range->statement.first &&
            !is_idle(&host->context, (struct phrase){value->code.end, range->statement.first}))
            return format("its name was made earlier, and '%s' may have changed; use NVGEN_SCOPEF",
                          spell(value->code));
    const struct token *end = range->pop.first ? range->pop.first : range->block.end;
    each (step, host->site->function->body->steps)
        if (step->block.start == range->block.first->end && step->annotation->offset < end[-1].end)
            return "its block has phases already";
    if (!range->pop.first &&
        has_ranged_destructor(host, (struct phrase){range->block.first, range->statement.first}))
        return "a phase would end after the destructors of the objects before it; give it braces";
    return fault_of_nesting(host, range, whole);
}

static struct range *choose_whole(const struct host *host)
{
    each (range, host->ranges)
        if (is_migrated(range))
            return range->block.first == host->body.first && !host->site->named &&
                           !host->site->skipped_by_rule && !host->site->function->is_specialized &&
                           comes_first(host, range) && comes_last(host, range) &&
                           is_known_above(host->context.code, code_before(host, range),
                                          &range->opening)
                       ? range
                       : NULL;
    return NULL;
}

/* A range that stays keeps its #if, and that may keep others. */
struct range *place_ranges(const struct host *host)
{
    for (;;) {
        bool has_changed = false;
        each (range, host->ranges)
            if (is_migrated(range))
                has_changed |= (range->reason = fault_of(host, range)) != NULL;
        struct range *whole = choose_whole(host);
        each (range, host->ranges)
            if (is_migrated(range) && range != whole && !has_changed)
                has_changed = (range->reason = fault_as_phase(host, range, whole)) != NULL;
        if (!has_changed)
            return whole;
    }
}
