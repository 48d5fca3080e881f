#include "report/write/views.h"

/* Under recursion the callers would otherwise grow with the square of its depth. */
enum { MOST_CALLERS = 24 };

const char *const view_names[] = {"top-down", "bottom-up", "flat", "memory", "gpu", NULL};

uint64_t weight_of(const struct node *row, enum view view)
{
    return view == VIEW_TOP_DOWN ? row->cost.total_ns : row->cost.self_ns;
}

static int by_self(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return longest_first(a->cost.self_ns, b->cost.self_ns, a->range, b->range);
}

static int by_gpu(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return longest_first(a->cost.gpu.ns, b->cost.gpu.ns, a->range, b->range);
}

nodes rows_of_kind(const struct profile *profile, enum trace_kind kind)
{
    nodes rows = {0};
    each (range, profile->ranges)
        if ((*range)->kind == kind) {
            struct node *row = push(&rows, NEW(struct node));
            *row = (struct node){.range = *range, .cost = (*range)->cost};
        }
    return rows;
}

static void add_own(struct cost *sum, const struct cost *cost)
{
    sum->calls += cost->calls;
    sum->self_ns += cost->self_ns;
    sum->own_gpu.ns += cost->own_gpu.ns;
    sum->own_gpu.ops += cost->own_gpu.ops;
    sum->own_idle_ns += cost->own_idle_ns;
}

static void add_inclusive(struct cost *sum, const struct cost *cost)
{
    sum->total_ns += cost->total_ns;
    sum->gpu.ns += cost->gpu.ns;
    sum->gpu.ops += cost->gpu.ops;
    sum->idle_ns += cost->idle_ns;
}

static struct node *folded_row(struct profile *folded, struct node *parent, const struct node *node)
{
    for (struct node *at = parent; node->is_recursive && at->range; at = at->parent)
        if (at->range == node->range)
            return at;
    return child_for(folded, parent, node->range);
}

static nodes without_recursion(const struct profile *profile)
{
    struct profile *folded = NEW(struct profile);
    nodes open = {0};
    each (at, profile->tree) {
        const struct cost *cost = &(*at)->cost;
        while (open.count > (*at)->depth)
            open.items[--open.count]->nesting--;
        struct node *row =
            folded_row(folded, open.count ? open.items[open.count - 1] : &folded->root, *at);
        add_own(&row->cost, cost);
        if (!row->nesting++) {
            /* The slowest rank of a sum cannot be told from those of its terms. */
            row->cost.max_ns = row->deepest ? 0 : cost->max_ns;
            row->cost.max_rank = cost->max_rank;
            row->cost.ranks_ns += cost->ranks_ns;
            add_inclusive(&row->cost, cost);
        }
        row->deepest = row->nesting > row->deepest ? row->nesting : row->deepest;
        if (row->cost.total_ns == row->range->cost.total_ns) {
            row->cost.max_ns = row->range->cost.max_ns;
            row->cost.max_rank = row->range->cost.max_rank;
        }
        push(&open, row);
    }
    return in_order(&folded->root, longest_node_first);
}

static bool repeats(const struct node *row)
{
    for (const struct node *at = row->parent; at->range; at = at->parent)
        if (at->range == row->range)
            return true;
    return false;
}

/* When it folds, a caller that comes a second time goes on with those of its outermost call. */
static void add_callers(struct profile *profile, struct node *root, const struct node *callee,
                        bool folds)
{
    struct node *row = root;
    const struct node *node = callee;
    for (int depth = 0; node->range && depth <= MOST_CALLERS; depth++, node = node->parent) {
        row = child_for(profile, row, node->range);
        add_own(&row->cost, &callee->cost);
        if (!callee->is_recursive)
            add_inclusive(&row->cost, &callee->cost);
        if (folds && repeats(row))
            node = node->outermost;
    }
}

static nodes callers_of(struct profile *profile, bool folds)
{
    struct node *root = NEW(struct node);
    each (node, profile->tree)
        add_callers(profile, root, *node, folds);
    each (row, root->children)
        (*row)->cost = (*row)->range->cost;
    return in_order(root, by_self);
}

nodes rows_of(struct profile *profile, enum view view)
{
    if (view == VIEW_TOP_DOWN)
        return profile->tree;
    if (view == VIEW_BOTTOM_UP)
        return callers_of(profile, false);
    struct node *root = NEW(struct node);
    each (range, profile->ranges)
        if (view == VIEW_GPU ? (*range)->cost.gpu.ops : (*range)->kind == TRACE_SCOPED)
            *push(&root->children, NEW(struct node)) =
                (struct node){.range = *range, .cost = (*range)->cost};
    return in_order(root, view == VIEW_GPU ? by_gpu : by_self);
}

bool has_recursion(const struct profile *profile)
{
    each (node, profile->tree)
        if ((*node)->is_recursive)
            return true;
    return false;
}

nodes folded_rows_of(struct profile *profile, enum view view)
{
    if (view == VIEW_FLAT || !has_recursion(profile))
        return rows_of(profile, view);
    return view == VIEW_BOTTOM_UP ? callers_of(profile, true) : without_recursion(profile);
}
