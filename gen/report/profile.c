#include "report/profile.h"

#include "base/text.h"

#include <stdlib.h>

const char *const trace_kind_names[] = {"scoped", "unique", "mark"};

static const char *key_of(const char *kind, const char *domain, const char *label)
{
    return format("%s %zu %s%s", kind, strlen(domain), domain, label);
}

struct node *profile_node(struct profile *profile, struct node *parent, struct range wanted)
{
    void **slot = map_slot(&profile->ranges_by_key,
                           key_of(trace_kind_names[wanted.kind], wanted.domain, wanted.label));
    struct range *range = *slot;
    if (!range) {
        range = *slot = NEW(struct range);
        *range = wanted;
        push(&profile->ranges, range);
    }
    slot = map_slot(&profile->nodes_by_key, format("%p %p", (void *)parent, (void *)range));
    struct node *node = *slot;
    if (!node) {
        node = *slot = NEW(struct node);
        node->range = range;
        node->depth = parent->range ? parent->depth + 1 : 0;
        push(&parent->children, node);
    }
    return node;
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

static int longest_first(uint64_t a_ns, uint64_t b_ns, const struct range *a, const struct range *b)
{
    if (a_ns != b_ns)
        return a_ns > b_ns ? -1 : 1;
    return equal(a->label, b->label) ? strcmp(a->domain, b->domain) : strcmp(a->label, b->label);
}

static int compare_nodes(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return longest_first(a->cost.total_ns, b->cost.total_ns, a->range, b->range);
}

static int compare_ranges(const void *first, const void *second)
{
    const struct range *a = *(struct range *const *)first, *b = *(struct range *const *)second;
    return longest_first(a->cost.total_ns, b->cost.total_ns, a, b);
}

static void enter(struct profile *profile, struct node *node)
{
    struct cost *cost = &node->cost;
    cost->self_ns = cost->total_ns;
    each (child, node->children)
        if ((*child)->range->kind == TRACE_SCOPED)
            cost->self_ns -=
                (*child)->cost.total_ns < cost->self_ns ? (*child)->cost.total_ns : cost->self_ns;
    struct range *range = node->range;
    range->cost.calls += cost->calls;
    range->cost.self_ns += cost->self_ns;
    if (!range->nesting++) /* recursion counts once */
        range->cost.total_ns += cost->total_ns;
    if (range->kind == TRACE_SCOPED)
        push(&profile->tree, node);
}

/* With a stack of its own: the tree is as deep as the program's recursion was. */
void profile_finish(struct profile *profile)
{
    struct visit {
        struct node *node;
        size_t next_child;
    };
    LIST(struct visit) stack = {0};
    push(&stack, {&profile->root, 0});
    while (stack.count) {
        struct visit *top = &stack.items[stack.count - 1];
        struct node *node = top->node;
        if (!top->next_child && node->children.count)
            qsort(node->children.items, node->children.count, sizeof(struct node *), compare_nodes);
        if (top->next_child < node->children.count) {
            struct node *child = node->children.items[top->next_child++];
            enter(profile, child);
            push(&stack, {child, 0});
        } else if (--stack.count) {
            node->range->nesting--;
        }
    }
    if (profile->ranges.count)
        qsort(profile->ranges.items, profile->ranges.count, sizeof(struct range *), compare_ranges);
}
