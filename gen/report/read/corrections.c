/* A thread's entries are corrected from the leaves up, in three steps for each.
 *
 * 1. Its own time loses what nvgen took there: the inner part of its own calls' cost, the outer
 * part of its children's, and the work that the runtime has timed.
 * 2. Its children's counted calls get the recorder's estimate. That time was measured as this
 *    entry's own, so it cannot be more than that is. Nor can the time that the recorder was
 *    uncertain about be more than what is left.
 * 3. A counted call opens no range, so what it calls was recorded beside it instead of inside it.
 *    The timed calls show how many calls of each label one call makes. So many move back in, with
 *    their share of the time and of all below them. Callees go first, so that a chain of throttled
 *    functions is joined from its end. No label gains or loses a call by this.
 *
 * The nodes of the profile then get the differences. */
#include "report/read/corrections.h"

#include <stdlib.h>
#include <sys/param.h>

typedef LIST(struct entry *) entries;

static entries made;
static size_t in_use;

struct entry *new_entry(struct entry like)
{
    if (in_use == made.count)
        push(&made, NEW(struct entry));
    struct entry *entry = made.items[in_use++];
    like.children = entry->children;
    like.children.count = 0;
    *entry = like;
    return entry;
}

void forget_entries(void)
{
    in_use = 0;
}

/* Each comes before its children. The tree is as deep as the program's recursion was. This list and
 * the others here are static, so that memory does not grow with the number of ranks. */
static entries all_from(struct entry *root)
{
    static entries all;
    all.count = 0;
    push(&all, root);
    for (size_t i = 0; i < all.count; i++)
        each (child, all.items[i]->children)
            push(&all, *child);
    return all;
}

static double ns_of(const struct trace_header *header, double ticks)
{
    return ticks * (double)header->tick_length / TRACE_NANOSECOND;
}

static double cost_ns(const struct trace_header *header, uint64_t calls, uint32_t parts)
{
    return ns_of(header, (double)calls * parts / TRACE_COST_PARTS);
}

static double whole_cost(const struct trace_header *header, const struct entry *entry)
{
    return cost_ns(header, entry->begun, entry->cost.call) +
           cost_ns(header, entry->extra.counted, entry->cost.counted) +
           (double)entry->extra.opening_ns;
}

static double inner_cost(const struct trace_header *header, const struct entry *entry)
{
    return entry->kind == TRACE_SCOPED
               ? cost_ns(header, entry->begun, MIN(entry->cost.inside, entry->cost.call))
               : 0;
}

static double time_of_children(const struct entry *entry)
{
    double ns = 0;
    each (child, entry->children)
        ns += (*child)->kind == TRACE_SCOPED ? (*child)->total : 0;
    return ns;
}

/* Gives the entry's own time. A range that a fork has inherited may have less than its children. */
static double take_costs_off(const struct trace_header *header, struct entry *entry)
{
    double inside = 0, costs = inner_cost(header, entry);
    each (at, entry->children) {
        const struct entry *child = *at;
        inside += child->kind == TRACE_SCOPED ? (double)child->ns : 0;
        costs += whole_cost(header, child) - inner_cost(header, child);
        entry->call_costs += child->call_costs;
        entry->height = MAX(entry->height, child->height + 1);
    }
    entry->call_costs += costs;
    entry->ns = MAX(entry->ns, (uint64_t)inside);
    return MAX((double)entry->ns - inside - costs - (double)entry->extra.own_ns, 0);
}

/* The part of an entry's time that it spent in further calls of its own label. */
static double recursive_share(struct entry *entry)
{
    static entries inside;
    inside.count = 0;
    double ns = 0;
    push(&inside, entry);
    for (size_t i = 0; i < inside.count; i++)
        each (child, inside.items[i]->children)
            if ((*child)->node->range == entry->node->range)
                ns += (*child)->total;
            else
                push(&inside, *child);
    return ns < entry->total ? ns / entry->total : ns > 0;
}

/* The calls after the last timed one get the mean. Those that a counted call makes of its own label
 * are counted beside it, and have their time there. */
static double time_of_counted(const struct trace_header *header, struct entry *entry)
{
    const struct trace_extra *extra = &entry->extra;
    if (!extra->counted)
        return 0;
    if (!entry->begun) /* in a short window */
        return ns_of(header, (double)extra->estimated_ticks);
    double estimated = (double)MIN(extra->estimated_calls, extra->counted);
    double sampled = ns_of(header, (double)extra->estimated_ticks) -
                     estimated * entry->call_costs / (double)entry->begun;
    double rest = ((double)extra->counted - estimated) * entry->total / (double)entry->begun;
    return (MAX(sampled, 0) + rest) * (1 - recursive_share(entry));
}

static struct entry *child_like(const struct entry *parent, const struct entry *like)
{
    each (child, parent->children)
        if ((*child)->node->range == like->node->range)
            return *child;
    return NULL;
}

static struct entry *add_child_like(struct entry *parent, const struct entry *like)
{
    struct node *node = profile_node(parent->profile, parent->node, *like->node->range);
    struct entry *child =
        new_entry((struct entry){.node = node, .profile = parent->profile, .kind = like->kind});
    return push(&parent->children, child);
}

static double take_share(double *from, double share, bool is_count)
{
    double part = is_count ? (double)(uint64_t)(*from * share + 0.5) : *from * share;
    *from -= part;
    return part;
}

static void move_share(struct entry *from, struct entry *to, double share)
{
    struct move {
        struct entry *from, *to;
    };
    static LIST(struct move) moves;
    moves.count = 0;
    push(&moves, {from, to});
    for (size_t i = 0; i < moves.count; i++) {
        struct move move = moves.items[i];
        move.to->calls += take_share(&move.from->calls, share, true);
        move.to->counted += take_share(&move.from->counted, share, true);
        move.to->total += take_share(&move.from->total, share, false);
        for (struct node *node = move.from->node; node; node = node->whole)
            node->has_given = true;
        each (child, move.from->children) {
            struct entry *known = child_like(move.to, *child);
            push(&moves, {*child, known ? known : add_child_like(move.to, *child)});
        }
    }
}

/* Moves what the counted calls of `caller` have called from beside it into it. */
static void take_callees_in(const struct entry *parent, struct entry *caller)
{
    double own = caller->total - time_of_children(caller), before = caller->total;
    each (at, caller->children) {
        struct entry *callee = *at, *beside = child_like(parent, callee);
        if (!beside || beside == caller || !(beside->calls + beside->counted))
            continue;
        double expected = (callee->calls + callee->counted) * caller->counted / caller->calls;
        move_share(beside, callee, MIN(expected / (beside->calls + beside->counted), 1));
    }
    caller->total = MAX(before, MAX(own - caller->estimate, 0) + time_of_children(caller));
    caller->estimate = MIN(caller->estimate, caller->total - time_of_children(caller));
}

static int lowest_first(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    return (a->height > b->height) - (a->height < b->height);
}

static void add_counted_calls(const struct trace_header *header, struct entry *parent)
{
    static entries throttled;
    throttled.count = 0;
    each (child, parent->children)
        if ((*child)->extra.counted)
            push(&throttled, *child);
    if (!throttled.count)
        return;
    qsort(throttled.items, throttled.count, sizeof(struct entry *), lowest_first);
    each (child, throttled)
        (*child)->total += (*child)->estimate = time_of_counted(header, *child);
    each (child, throttled)
        if ((*child)->calls)
            take_callees_in(parent, *child);

    double estimates = 0, excess = time_of_children(parent) - parent->total;
    each (child, throttled)
        estimates += (*child)->estimate =
            MIN((*child)->estimate, MAX((*child)->total - time_of_children(*child), 0));
    bool is_measured = parent->begun || !parent->node->range ||
                       whole_of(parent->profile)->window.label; /* where it may have no call */
    if (is_measured && excess > 0 && estimates > 0)
        each (child, throttled)
            (*child)->total -= (*child)->estimate * MIN(excess / estimates, 1);
    double children = time_of_children(parent);
    parent->total = MAX(parent->total, children);
    each (child, throttled)
        (*child)->uncertain =
            MIN(ns_of(header, (double)(*child)->extra.uncertain_ticks), parent->total - children);
}

static uint64_t whole(double number)
{
    return number <= 0 ? 0 : number < (double)INT64_MAX ? (uint64_t)(number + 0.5) : INT64_MAX;
}

static void settle(const struct trace_header *header, const struct entry *entry)
{
    add_time(entry->node, whole(entry->calls + entry->counted), whole(entry->total));
    uint64_t cost = whole(whole_cost(header, entry));
    for (struct node *node = entry->node; node; node = node->whole) {
        node->cost.calls -= entry->begun;
        node->cost.total_ns -= MIN(entry->ns, node->cost.total_ns - node->cost.counted_ns);
        node->range->overhead_ns += cost;
        node->range->uncertain_ns += whole(entry->uncertain);
        node->range->counted_calls += entry->extra.counted;
    }
}

uint64_t correct_thread(const struct trace_header *header, struct entry *root)
{
    entries all = all_from(root);
    double costs = 0, work = 0;
    for (size_t i = all.count; i--;) {
        struct entry *entry = all.items[i];
        entry->calls = (double)entry->begun;
        entry->counted = (double)entry->extra.counted;
        entry->total = take_costs_off(header, entry) + time_of_children(entry);
        add_counted_calls(header, entry);
        costs += whole_cost(header, entry);
        work += (double)entry->extra.own_ns;
    }
    all = all_from(root);
    for (size_t i = 1; i < all.count; i++)
        settle(header, all.items[i]);
    for (struct profile *profile = root->profile; profile; profile = profile->whole)
        profile->own_work_ns += whole(work);
    return whole(costs + work);
}
