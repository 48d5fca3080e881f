#include "plan/frequency.h"

#include "plan/call_graph.h"

enum { MAX_TRIVIAL_COST = 4, WORK = MAX_TRIVIAL_COST + 1, LONG_BODY = 20 };

/* In a template a callee is often only a name. POSSIBLY takes the largest function of that name,
 * and SURELY the smallest that does anything. */
enum certainty { SURELY, POSSIBLY, CERTAINTIES };

struct weight {
    unsigned cost; /* statements, up to WORK */
    unsigned size;
};

struct estimate {
    struct weight weight[CERTAINTIES];
    unsigned around;
    unsigned own_around; /* less what its callers only inherit */
    const char *cause;
    bool is_hot_by_shape;
    bool delegates; /* its loops are in the library's internals */
};

static unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static unsigned smaller(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned nest(unsigned outer, unsigned inner)
{
    return inner == IN_PARALLEL ? inner
                                : smaller(outer + inner - (outer & inner & FEW_TIMES), DEEPEST);
}

static bool recurs(const struct node *node, const struct edge *edge)
{
    return edge->callee && share_cycle(node, edge->callee, SURE_CALLS);
}

/* 1 for recursion that stands for a loop, and more where it walks a tree. */
static unsigned branches_of(const struct node *node)
{
    unsigned branches = 0;
    each (edge, node->edges)
        if (recurs(node, edge))
            branches += 1 + (edge->call->around > 0);
    return branches;
}

static bool is_namesake(const struct node *node, const struct edge *edge)
{
    return edge->targets.count && edge->call->kind == CALL_MADE &&
           equal(edge->targets.items[0]->procedure.name, node->procedure.name);
}

/* An empty specialization or a step of a dispatch says nothing of what its name stands for. */
static bool is_telling(const struct node *node)
{
    each (edge, node->edges)
        if (is_namesake(node, edge))
            return false;
    return node->procedure.statements;
}

static bool is_operator(const struct node *node)
{
    const char *name = node->procedure.name;
    return starts_with(name, "operator") && !is_name_byte(name[strlen("operator")]);
}

static struct weight weight_of(const struct edge *edge, enum certainty certainty)
{
    unsigned unseen = edge->call->unseen;
    if (!edge->targets.count)
        return (struct weight){unseen > (certainty == SURELY ? FEW_TIMES : 0) ? WORK : 0, unseen};
    struct weight most = {0}, least = {WORK, IN_PARALLEL};
    bool takes_least = false;
    each (at, edge->targets) {
        const struct node *target = *at;
        struct weight weight = target->estimate->weight[certainty];
        if (target->procedure.is_kernel)
            weight = (struct weight){WORK, IN_PARALLEL};
        else if (is_operator(target) || target->procedure.is_iterator)
            weight.size =
                smaller(weight.size, larger(target->estimate->weight[SURELY].size, PER_ELEMENT));
        most = (struct weight){larger(most.cost, weight.cost), larger(most.size, weight.size)};
        if (certainty == POSSIBLY || edge->targets.count == 1 || !is_telling(target))
            continue;
        least = (struct weight){smaller(least.cost, weight.cost), smaller(least.size, weight.size)};
        takes_least = true;
    }
    return takes_least ? least : most;
}

static bool hands_on_loops(const struct node *node, const struct edge *edge)
{
    each (target, edge->targets)
        if ((*target)->estimate->weight[POSSIBLY].size >= PER_ELEMENT &&
            ((*target)->is_internal || ((*target)->estimate->delegates && is_namesake(node, edge))))
            return true;
    return false;
}

/* True if the node has grown. */
static bool weigh(struct node *node, enum certainty certainty)
{
    const struct procedure *procedure = &node->procedure;
    if (procedure->is_accessor)
        return false;
    unsigned cost = procedure->works ? WORK : procedure->statements, size = procedure->size;
    bool delegated = node->estimate->delegates;
    each (edge, node->edges) {
        if (edge->call->kind != CALL_MADE)
            continue;
        struct weight callee =
            recurs(node, edge) ? (struct weight){WORK, 0} : weight_of(edge, certainty);
        cost += callee.cost == WORK ? WORK : callee.cost - (callee.cost > 0);
        size = larger(size, nest(certainty == SURELY ? edge->call->nesting : 0, callee.size));
        node->estimate->delegates |= hands_on_loops(node, edge);
    }
    size = nest(branches_of(node) > 1 ? PER_ELEMENT : 0, size);
    size -= size > PER_ELEMENT && size < IN_PARALLEL ? size & FEW_TIMES : 0;
    struct weight *weight = &node->estimate->weight[certainty], before = *weight;
    *weight = (struct weight){larger(smaller(cost, WORK), before.cost), larger(size, before.size)};
    return weight->cost > before.cost || weight->size > before.size ||
           node->estimate->delegates != delegated;
}

static const char *shape_of(const struct node *node)
{
    const char *name = node->procedure.name;
    unsigned size = node->estimate->weight[SURELY].size;
    if (node->procedure.is_for_device)
        return "device code can call it";
    if (node->procedure.is_iterator)
        return "it is part of an iterator";
    if (is_listed(" operator< operator> operator<= operator>= operator<=> ", name, strlen(name)))
        return "it orders elements";
    bool may_loop =
        node->is_internal || (node->procedure.is_const && !node->procedure.gives_nothing);
    if (equal(name, "operator()") &&
        (node->procedure.may_be_for_device || size < (may_loop ? 2U : 1U) * PER_ELEMENT))
        return "it is a functor, or gives an element";
    return NULL;
}

/* What a function's own declaration and body say of how often it runs. */
static void start_from_shape(struct node *node)
{
    unsigned branches = branches_of(node);
    if (branches == 1 && !node->is_called && !node->is_internal)
        branches = 0; /* it is its own entry point, and nothing else would show */
    node->estimate->is_hot_by_shape = (node->estimate->cause = shape_of(node));
    if (!node->estimate->cause && branches)
        node->estimate->cause = "it is recursive";
    else if (!node->estimate->cause && node->procedure.handles_element)
        node->estimate->cause = "by its name it handles one element";
    node->estimate->around = node->estimate->is_hot_by_shape || branches > 1 ? DEEPEST
                             : node->estimate->cause                         ? FEW_TIMES
                                                                             : 0;
    node->estimate->own_around = node->estimate->around;
}

/* A free function of the interface that hands a range to the internals. It stays an entry point
 * though the library uses it too. */
static bool is_algorithm(const struct node *node)
{
    return node->estimate->delegates && !node->is_internal && !node->procedure.is_member &&
           node->procedure.least_arguments > 2;
}

/* It works on a whole object and gives no value for it, or it calls out of the library. */
static bool is_step(const struct node *node)
{
    each (edge, node->edges)
        if (edge->call->is_opaque && !edge->targets.count && edge->call->unseen >= PER_ELEMENT)
            return true;
    return node->procedure.gives_nothing && node->estimate->weight[SURELY].size >= PER_ELEMENT;
}

/* More loops lie inside it than around it. */
static bool is_large(const struct node *node)
{
    if (node->estimate->weight[SURELY].size > node->estimate->around)
        return true;
    if (is_operator(node) || node->procedure.is_iterator)
        return false;
    if (node->estimate->weight[POSSIBLY].size == IN_PARALLEL)
        return !node->procedure.is_for_device || is_algorithm(node);
    if (node->estimate->around == FEW_TIMES && !node->is_internal &&
        !node->procedure.handles_element && node->estimate->weight[POSSIBLY].size >= PER_ELEMENT)
        return true;
    /* A loop over a few large objects looks like one over elements. */
    if (node->estimate->around <= PER_ELEMENT + FEW_TIMES && !node->is_internal && is_step(node))
        return true;
    return is_algorithm(node) && node->estimate->own_around < PER_ELEMENT &&
           !node->procedure.is_forced_inline;
}

/* A name alone does not make an entry point hot: not in the code below that one, nor, if it is a
 * large one, outside a loop. */
static bool is_false_lead(const struct node *node, const struct edge *edge,
                          const struct node *target)
{
    unsigned size = target->estimate->weight[SURELY].size;
    if (edge->callee || edge->call->kind != CALL_MADE || target->is_internal || size < PER_ELEMENT)
        return false;
    return (edge->targets.count > 1 && share_cycle(node, target, ALL_CALLS)) ||
           (size > PER_ELEMENT && !edge->call->around && !node->estimate->is_hot_by_shape &&
            !branches_of(node));
}

static const char *cause_through(const struct node *caller, const struct call *call)
{
    const char *name = caller->function ? caller->function->qualified_name : caller->procedure.name;
    if (call->kind == CALL_IMPLIED)
        return "its class is constructed that often";
    return format(call->kind == CALL_FUNCTOR ? "%s gives it to an algorithm"
                  : call->around == DEEPEST  ? "%s calls it from a functor or a deep loop"
                  : call->around             ? "%s calls it in a loop"
                                             : "%s calls it, and runs that often",
                  name);
}

/* True if a callee has become hotter. */
static bool pass_on(const struct node *node)
{
    bool changed = false;
    unsigned inherited = is_large(node) ? 0 : node->estimate->around;
    each (edge, node->edges) {
        if (edge->call->kind == CALL_THROUGH_POINTER)
            continue;
        unsigned around = nest(inherited, edge->call->around);
        unsigned own = node->estimate->is_hot_by_shape ? around : edge->call->around;
        each (at, edge->targets) {
            struct node *target = *at;
            if ((around <= target->estimate->around && own <= target->estimate->own_around) ||
                target == node || recurs(node, edge) || is_false_lead(node, edge, target))
                continue;
            if (around > target->estimate->around)
                target->estimate->cause = cause_through(node, edge->call);
            target->estimate->around = larger(target->estimate->around, around);
            target->estimate->own_around = larger(target->estimate->own_around, own);
            changed = true;
        }
    }
    return changed;
}

struct call_graph *weigh_calls(const struct unit *unit)
{
    struct call_graph *graph = make_call_graph(unit);
    each (node, graph->all) {
        (*node)->estimate = NEW(struct estimate);
        (*node)->procedure.works |= (*node)->procedure.statements >= LONG_BODY;
    }
    for (enum certainty certainty = SURELY; certainty < CERTAINTIES; certainty++)
        for (bool changed = true; changed;) {
            changed = false;
            each (node, graph->all)
                changed |= weigh(*node, certainty);
        }
    each (node, graph->all)
        start_from_shape(*node);
    for (bool changed = true; changed;) {
        changed = false;
        each (node, graph->all)
            changed |= pass_on(*node);
    }
    return graph;
}

const char *why_left_out(const struct call_graph *graph, const struct body *body, bool is_internal)
{
    const struct node *node = node_at(graph, body->procedure);
    if (!node)
        return NULL;
    bool is_symbol = is_operator(node) && !equal(node->procedure.name, "operator()");
    struct weight weight = node->estimate->weight[is_internal || is_symbol ? SURELY : POSSIBLY];
    if (weight.cost < WORK ||
        (weight.size < PER_ELEMENT && (is_symbol || (is_internal && !node->procedure.works))))
        return "trivial body";
    if (node->estimate->around && !is_large(node))
        return format("per element: %s", node->estimate->cause);
    if (node->procedure.may_be_for_device &&
        weight.size < (is_internal ? IN_PARALLEL : PER_ELEMENT))
        return "per element: device code can call it";
    if (node->procedure.is_forced_inline && weight.size < IN_PARALLEL)
        return "per element: it is forced inline";
    if (is_in_tail_cycle(node))
        return "tail call: it is in a cycle of them, where a guard could overflow the stack";
    return NULL;
}

strings forwards_to(const struct call_graph *graph, const struct body *body)
{
    const struct node *node = node_at(graph, body->procedure);
    strings places = {0};
    if (!node || node->procedure.works || node->procedure.statements > MAX_TRIVIAL_COST)
        return places;
    each (edge, node->edges) {
        if (is_namesake(node, edge)
                ? places.count || edge->call->is_conditional || recurs(node, edge)
                : edge->call->kind == CALL_MADE && weight_of(edge, SURELY).size >= PER_ELEMENT)
            return (strings){0};
        each (target, edge->targets)
            if (is_namesake(node, edge) && *target != node)
                push(&places, (*target)->procedure.keys.items[0]);
    }
    return places;
}
