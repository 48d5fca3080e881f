#include "report/read/profile.h"

#include "base/text.h"
#include "core/recorder.h"
#include "report/read/counters.h"
#include "report/read/labels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

const char *const trace_kind_names[] = {"scoped", "unique", "mark"};

static const char *key_of(const char *kind, const char *domain, const char *label)
{
    return format("%s %zu %s%s", kind, strlen(domain), domain, label);
}

struct node *child_for(struct profile *profile, struct node *parent, struct range *range)
{
    void **slot =
        map_slot_by_numbers(&profile->nodes_by_key, "%p %p", (void *)parent, (void *)range);
    struct node *node = *slot;
    if (!node) {
        node = *slot = NEW(struct node);
        *node = (struct node){range, parent, .depth = parent->range ? parent->depth + 1 : 0};
        push(&parent->children, node);
    }
    return node;
}

struct profile *part_for(struct profile *profile, struct part thread)
{
    if (!profile->reading.by)
        return profile;
    if (profile->reading.by == BY_RANK)
        thread = (struct part){.rank = thread.rank, .pid = thread.pid};
    bool spans_processes = profile->reading.by == BY_RANK && thread.rank >= 0;
    void **slot = map_slot_by_numbers(&profile->parts_by_key, "%" PRId32 " %" PRIu64 " %" PRIu64,
                                      thread.rank, spans_processes ? 0 : thread.pid, thread.thread);
    struct profile *part = *slot;
    if (!part) {
        part = *slot = push(&profile->parts, NEW(struct profile));
        *part = (struct profile){.reading = profile->reading,
                                 .root.whole = &profile->root,
                                 .whole = profile,
                                 .part = thread};
    }
    part->part.name = thread.name ? thread.name : part->part.name;
    return part;
}

static const char *grouped(struct reading reading, const char *label)
{
    if (!reading.groups)
        return reading.counters && reading.counters->example
                   ? without_counters(reading.counters, label)
                   : label;
    static struct map groups;
    void **slot = map_slot(&groups, label);
    *slot = *slot ? *slot : (void *)intern(group_of(label));
    return *slot;
}

static struct node *node_in(struct profile *profile, struct node *parent, struct range wanted)
{
    void **slot =
        map_slot_by_numbers(&profile->ranges_by_key, "%p %p %d", (const void *)wanted.domain,
                            (const void *)wanted.label, wanted.kind);
    struct range *range = *slot;
    if (!range) {
        range = *slot = NEW(struct range);
        *range = wanted;
        push(&profile->ranges, range);
    }
    return child_for(profile, parent, range);
}

struct node *profile_node(struct profile *profile, struct node *parent, struct range wanted)
{
    if (!starts_with(wanted.label, NVGEN_THROTTLED_MARK))
        wanted.label = grouped(profile->reading, wanted.label);
    struct node *node = node_in(profile, parent, wanted);
    if (profile->whole && !node->whole)
        node->whole = node_in(profile->whole, parent->whole, wanted);
    return node;
}

void add_time(struct node *node, uint64_t calls, uint64_t total_ns)
{
    for (; node; node = node->whole) {
        node->cost.calls += calls;
        node->cost.total_ns += total_ns;
        for (struct node *at = node; at->parent && !at->is_touched; at = at->parent) {
            at->is_touched = true;
            push(&at->parent->touched_children, at);
        }
    }
}

void add_call_times(struct node *node, struct timing timing, const char *label)
{
    for (; node; node = node->whole) {
        struct range *range = node->range;
        if (timing.count && timing.max_ns > range->per_call.max_ns)
            range->longest_label = label == range->label ? NULL : label;
        add_timing(&range->per_call, timing);
    }
}

struct space *profile_space(struct profile *profile, struct space given)
{
    struct space *space = NEW(struct space);
    *space = given;
    void **slot = map_slot_by_numbers(&profile->spaces_by_key, "%p %p", (const void *)given.domain,
                                      (const void *)given.label);
    if (!*slot) {
        *slot = NEW(size_t);
        *(size_t *)*slot = profile->spaces.count;
        push(&profile->spaces, space);
    }
    struct space **highest = &profile->spaces.items[*(size_t *)*slot];
    if (space->peak_bytes > (*highest)->peak_bytes)
        *highest = space;
    return space;
}

void profile_problem(struct profile *profile, struct problem problem)
{
    void **slot =
        map_slot(&profile->problems_by_key, key_of(problem.kind, problem.domain, problem.label));
    struct problem *known = *slot;
    if (known) {
        known->count += problem.count;
        return;
    }
    known = *slot = NEW(struct problem);
    *known = problem;
    push(&profile->problems, known);
}

int longest_first(uint64_t a_ns, uint64_t b_ns, const struct range *a, const struct range *b)
{
    if (a_ns != b_ns)
        return a_ns > b_ns ? -1 : 1;
    return equal(a->label, b->label) ? strcmp(a->domain, b->domain) : strcmp(a->label, b->label);
}

int longest_node_first(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return longest_first(a->cost.total_ns, b->cost.total_ns, a->range, b->range);
}

static int compare_ranges(const void *first, const void *second)
{
    const struct range *a = *(struct range *const *)first, *b = *(struct range *const *)second;
    if (a->kind == TRACE_MARK && b->kind == TRACE_MARK)
        return longest_first(a->cost.calls, b->cost.calls, a, b);
    if (a->kind == TRACE_MARK || b->kind == TRACE_MARK)
        return a->kind == TRACE_MARK ? 1 : -1;
    return longest_first(a->cost.total_ns, b->cost.total_ns, a, b);
}

/* The walk keeps a stack of its own, since the tree is as deep as the program's recursion was. */
static void walk(struct node *root, bool only_touched, void (*enter)(void *data, struct node *node),
                 void *data)
{
    struct visit {
        struct node *node;
        size_t next_child;
    };
    static LIST(struct visit) stack;
    push(&stack, {root, 0});
    while (stack.count) {
        struct visit *top = &stack.items[stack.count - 1];
        struct node *node = top->node;
        const nodes *children = only_touched ? &node->touched_children : &node->children;
        if (top->next_child < children->count) {
            struct node *child = children->items[top->next_child++];
            child->is_recursive = child->range->nesting++;
            child->outermost = child->is_recursive ? child->range->outermost : child;
            child->range->outermost = child->outermost;
            enter(data, child);
            push(&stack, {child, 0});
        } else if (--stack.count) {
            node->range->nesting--;
        }
    }
}

struct ordering {
    int (*compare)(const void *, const void *);
    nodes rows;
};

static void sort_children(void *data, struct node *node)
{
    struct ordering *ordering = data;
    if (node->children.count)
        qsort(node->children.items, node->children.count, sizeof(struct node *), ordering->compare);
    if (node->range)
        push(&ordering->rows, node);
}

nodes in_order(struct node *root, int (*compare)(const void *, const void *))
{
    struct ordering ordering = {.compare = compare};
    sort_children(&ordering, root);
    walk(root, false, sort_children, &ordering);
    return ordering.rows;
}

static void count_rank(struct cost *cost, int32_t rank)
{
    uint64_t ns = cost->total_ns - cost->counted_ns;
    cost->counted_ns = cost->total_ns;
    if (rank < 0)
        return;
    cost->ranks_ns += ns;
    cost->max_rank = ns > cost->max_ns ? rank : cost->max_rank;
    cost->max_ns = ns > cost->max_ns ? ns : cost->max_ns;
}

static void count_node(void *touched, struct node *node)
{
    if (!node->is_recursive) /* recursion counts once */
        node->range->cost.total_ns += node->cost.total_ns - node->cost.counted_ns;
    push((nodes *)touched, node);
}

/* It visits only what the rank has touched: each of many ranks may have labels of its own. */
void profile_end_rank(struct profile *profile, int32_t rank)
{
    static nodes touched;
    touched.count = 0;
    walk(&profile->root, true, count_node, &touched);
    profile->root.touched_children.count = 0;
    each (at, touched) {
        count_rank(&(*at)->cost, rank);
        count_rank(&(*at)->range->cost, rank);
        (*at)->is_touched = false;
        (*at)->touched_children.count = 0;
    }
}

uint64_t ranged_ns(const struct profile *profile)
{
    uint64_t ns = 0;
    each (time, profile->domains)
        ns += (*time)->self_ns;
    return ns;
}

uint64_t whole_ns(const struct profile *profile)
{
    uint64_t wall_ns = profile->wall_ns ? profile->wall_ns : whole_of(profile)->wall_ns;
    return wall_ns ? wall_ns * rank_count(profile) : ranged_ns(profile);
}

uint64_t mean_ns(const struct profile *profile, const struct cost *cost)
{
    return cost->ranks_ns / rank_count(profile);
}

double imbalance(const struct profile *profile, const struct cost *cost)
{
    return cost->ranks_ns
               ? (double)cost->max_ns * (double)rank_count(profile) / (double)cost->ranks_ns - 1
               : 0;
}

strings path_of(const struct node *node, size_t most)
{
    size_t length = node->range ? node->depth + 1 : 0;
    strings path = {.count = length < most ? length : most};
    path.items = allocate((path.count + 1) * sizeof *path.items);
    for (size_t i = path.count; i--; node = node->parent)
        path.items[i] = node->range->label;
    return path;
}

static int longest_work_first(const void *first, const void *second)
{
    const struct gpu_work *a = *(struct gpu_work *const *)first;
    const struct gpu_work *b = *(struct gpu_work *const *)second;
    if (a->cost.ns != b->cost.ns)
        return a->cost.ns > b->cost.ns ? -1 : 1;
    if (a->name != b->name)
        return strcmp(a->name, b->name);
    return a->device ? strverscmp(a->device, b->device) : 0;
}

void sort_works(gpu_works works)
{
    sort_list(works, longest_work_first);
}

gpu_works own_works(gpu_works works)
{
    gpu_works own = {0};
    each (work, works)
        if ((*work)->own.ops) {
            struct gpu_work *part = push(&own, NEW(struct gpu_work));
            *part = **work;
            part->cost = part->own;
        }
    sort_works(own);
    return own;
}

static int by_node(const void *first, const void *second)
{
    const struct holder *a = first, *b = second;
    return ((uintptr_t)a->node > (uintptr_t)b->node) - ((uintptr_t)a->node < (uintptr_t)b->node);
}

static int by_bytes(const void *first, const void *second)
{
    const struct holder *a = first, *b = second;
    if (a->bytes != b->bytes || !a->node->range || !b->node->range)
        return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1)
                                    : !a->node->range - !b->node->range;
    return longest_first(a->node->depth, b->node->depth, a->node->range, b->node->range);
}

static int by_peak(const void *first, const void *second)
{
    const struct space *a = *(struct space *const *)first, *b = *(struct space *const *)second;
    return a->peak_bytes == b->peak_bytes  ? strcmp(a->label, b->label)
           : a->peak_bytes < b->peak_bytes ? 1
                                           : -1;
}

/* Joins the holders of one call path, of which each thread has had its own. */
static void join_holders(struct space *space)
{
    struct holder *holders = space->at_peak.items;
    size_t kept = 0;
    if (!holders)
        return;
    qsort(holders, space->at_peak.count, sizeof *holders, by_node);
    each (holder, space->at_peak)
        if (kept && holders[kept - 1].node == holder->node)
            holders[kept - 1].bytes += holder->bytes;
        else
            holders[kept++] = *holder;
    space->at_peak.count = kept;
    qsort(holders, kept, sizeof *holders, by_bytes);
}

static int by_domain_time(const void *first, const void *second)
{
    const struct domain_time *a = *(struct domain_time *const *)first;
    const struct domain_time *b = *(struct domain_time *const *)second;
    return a->self_ns == b->self_ns  ? strcmp(a->domain, b->domain)
           : a->self_ns < b->self_ns ? 1
                                     : -1;
}

static void sum_domains(struct profile *profile)
{
    struct map known = {0};
    each (at, profile->tree) {
        const struct node *node = *at;
        uint64_t ranks_ns = node->cost.ranks_ns;
        each (child, node->children)
            if ((*child)->range->kind == TRACE_SCOPED)
                ranks_ns -= MIN(ranks_ns, (*child)->cost.ranks_ns);
        void **slot = map_slot(&known, node->range->domain);
        struct domain_time *time = *slot ? *slot : push(&profile->domains, NEW(struct domain_time));
        *slot = time;
        time->domain = node->range->domain;
        time->self_ns += node->cost.self_ns;
        time->mean_ns += ranks_ns;
    }
    each (time, profile->domains)
        (*time)->mean_ns =
            profile->ranks ? (*time)->mean_ns / rank_count(profile) : (*time)->self_ns;
    if (profile->domains.count)
        qsort(profile->domains.items, profile->domains.count, sizeof(struct domain_time *),
              by_domain_time);
}

static void drop_emptied_paths(struct profile *profile)
{
    nodes all = in_order(&profile->root, longest_node_first);
    for (size_t i = all.count + 1; i--;) {
        nodes *children = i ? &all.items[i - 1]->children : &profile->root.children;
        size_t kept = 0;
        each (child, *children)
            if (!(*child)->has_given || (*child)->cost.calls || (*child)->children.count)
                children->items[kept++] = *child;
        children->count = kept;
    }
}

static void finish(struct profile *profile)
{
    profile_end_rank(profile, -1);
    if (whole_of(profile)->has_throttled)
        drop_emptied_paths(profile);
    nodes all = in_order(&profile->root, longest_node_first);
    each (at, all) {
        struct cost *cost = &(*at)->cost;
        cost->self_ns = cost->total_ns;
        each (child, (*at)->children)
            if ((*child)->range->kind == TRACE_SCOPED)
                cost->self_ns -= (*child)->cost.total_ns < cost->self_ns ? (*child)->cost.total_ns
                                                                         : cost->self_ns;
        (*at)->range->cost.calls += cost->calls;
        (*at)->range->cost.self_ns += cost->self_ns;
        (*at)->range->cost.idle_ns += (*at)->is_recursive ? 0 : cost->idle_ns;
        (*at)->range->cost.own_idle_ns += cost->own_idle_ns;
        if ((*at)->range->kind == TRACE_SCOPED)
            push(&profile->tree, *at);
    }
    if (profile->ranges.count)
        qsort(profile->ranges.items, profile->ranges.count, sizeof(struct range *), compare_ranges);
    each (space, profile->spaces)
        join_holders(*space);
    if (profile->spaces.count)
        qsort(profile->spaces.items, profile->spaces.count, sizeof(struct space *), by_peak);
    sum_domains(profile);
}

static int by_place(const void *first, const void *second)
{
    const struct part *a = &(*(struct profile *const *)first)->part;
    const struct part *b = &(*(struct profile *const *)second)->part;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

void profile_finish(struct profile *profile)
{
    finish(profile);
    each (part, profile->parts) {
        (*part)->has_gpu = profile->has_gpu;
        finish(*part);
    }
    if (profile->parts.count)
        qsort(profile->parts.items, profile->parts.count, sizeof(struct profile *), by_place);
}

static void set_parallel_time(struct profile *profile)
{
    uint64_t ns =
        profile->outside_ns + profile->absent_ns + profile->overhead_ns / rank_count(profile);
    each (time, profile->domains)
        ns += (*time)->mean_ns;
    profile->parallel_ns = profile->wall_ns ? ns - MIN(ns, profile->wall_ns) : 0;
}

void find_parallel_time(struct profile *profile)
{
    set_parallel_time(profile);
    each (part, profile->parts)
        set_parallel_time(*part);
}
