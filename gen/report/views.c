#include "report/views.h"

/* Under recursion the callers would otherwise grow with the square of its depth. */
enum { MOST_CALLERS = 24 };

const char *const view_names[] = {"top-down", "bottom-up", "flat", "memory", NULL};

uint64_t weight_of(const struct node *row, enum view view)
{
    return view == VIEW_TOP_DOWN ? row->cost.total_ns : row->cost.self_ns;
}

static int by_self(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return longest_first(a->cost.self_ns, b->cost.self_ns, a->range, b->range);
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

static void add_callers(struct profile *profile, struct node *root, const struct node *callee)
{
    struct node *row = root;
    const struct node *node = callee;
    for (int depth = 0; node->range && depth <= MOST_CALLERS; depth++, node = node->parent) {
        row = child_for(profile, row, node->range);
        row->cost.calls += callee->cost.calls;
        row->cost.self_ns += callee->cost.self_ns;
        row->cost.total_ns += callee->is_recursive ? 0 : callee->cost.total_ns;
    }
}

nodes rows_of(struct profile *profile, enum view view)
{
    struct node *root = NEW(struct node);
    if (view == VIEW_TOP_DOWN)
        return profile->tree;
    if (view == VIEW_FLAT) {
        nodes rows = rows_of_kind(profile, TRACE_SCOPED);
        each (row, rows)
            push(&root->children, *row);
    }
    if (view == VIEW_BOTTOM_UP)
        each (node, profile->tree)
            add_callers(profile, root, *node);
    each (row, root->children)
        (*row)->cost = (*row)->range->cost;
    return in_order(root, by_self);
}
