/* A guard is worth having where a function does much and is called seldom. Neither is known before
 * the program runs, so loops stand in for both, on the scale of parse/procedure.h.
 *
 * The first pass goes from callees to callers, and finds the loops inside each function: its own
 * and those of all that it calls. The second goes from callers to callees, and finds the loops
 * around each: those that the library calls it in, or that its shape implies, as a functor's does.
 * A function with loops around it runs per element, unless it is large, which for the most part
 * means that more loops lie inside it. A large function hides the loops around it from its callees,
 * so that the parts of a time step show as the step does.
 *
 * Each pass repeats until nothing changes. That ends, since every figure only grows and has a
 * limit. Names serve only to match calls with bodies, so renaming changes nothing. */
#include "plan/frequency.h"

#include "plan/call_graph.h"

enum { MAX_TRIVIAL_COST = 4, WORK = MAX_TRIVIAL_COST + 1 };

/* In a template a callee is often only a name. POSSIBLY takes the largest function of that name,
 * and SURELY the smallest that does anything. */
enum certainty { SURELY, POSSIBLY, CERTAINTIES };

struct weight {
    unsigned cost; /* statements, up to WORK */
    unsigned size;
};

/* Why loops lie around a function. */
enum cause {
    CAUSE_NONE,
    CAUSE_DEVICE,
    CAUSE_ITERATOR,
    CAUSE_FUNCTOR,
    CAUSE_RECURSION,
    CAUSE_CONTAINER,
    CAUSE_CALL
};

struct estimate {
    struct weight weight[CERTAINTIES];
    unsigned around;
    unsigned own_around; /* less what its callers only inherit */
    enum cause cause;
    const struct node *caller; /* with `call`, for CAUSE_CALL */
    const struct call *call;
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

/* The library's users call it in loops that nvgen does not see, unless it has a loop itself. */
static bool is_container_member(const struct node *node)
{
    return node->procedure.class_shape == CLASS_CONTAINER && !node->procedure.is_structor;
}

static struct weight weight_of(const struct edge *edge, enum certainty certainty)
{
    unsigned unseen = edge->call->unseen;
    if (edge->call->is_query) /* one large function called `size` must not weigh on all */
        certainty = SURELY;
    if (!edge->targets.count)
        return (struct weight){unseen > (certainty == SURELY ? FEW_TIMES : 0) ? WORK : 0, unseen};
    struct weight most = {0}, least = {WORK, IN_PARALLEL};
    bool takes_least = false;
    each (at, edge->targets) {
        const struct node *target = *at;
        struct weight weight = target->estimate->weight[certainty];
        if (target->procedure.is_kernel)
            weight = (struct weight){WORK, IN_PARALLEL};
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

/* It gives one element, whatever it may do to find or make that. */
static bool is_element_access(const struct procedure *procedure)
{
    return !procedure->size &&
           (equal(procedure->name, "operator[]") || equal(procedure->name, "operator->"));
}

/* True if the node has grown. */
static bool weigh(struct node *node, enum certainty certainty)
{
    const struct procedure *procedure = &node->procedure;
    if (is_element_access(procedure))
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
    if (size > PER_ELEMENT && size < IN_PARALLEL)
        size = without_few_times(size); /* beside a loop over elements, a short one adds nothing */
    struct weight *weight = &node->estimate->weight[certainty], before = *weight;
    *weight = (struct weight){larger(smaller(cost, WORK), before.cost), larger(size, before.size)};
    return weight->cost > before.cost || weight->size > before.size ||
           node->estimate->delegates != delegated;
}

/* An algorithm calls these for each element. One with nested loops may be a solver's entry point.
 */
static bool is_functor(const struct node *node)
{
    const char *name = node->procedure.name;
    return is_listed(" operator() operator< operator> operator<= operator>= operator<=> ", name,
                     strlen(name)) &&
           (node->procedure.may_be_for_device ||
            node->estimate->weight[SURELY].size < 2 * PER_ELEMENT);
}

/* The shapes that put a function into the deepest loops, whoever calls it. */
static enum cause hot_shape_of(const struct node *node)
{
    return node->procedure.is_for_device                   ? CAUSE_DEVICE
           : node->procedure.class_shape == CLASS_ITERATOR ? CAUSE_ITERATOR
           : is_functor(node)                              ? CAUSE_FUNCTOR
                                                           : CAUSE_NONE;
}

/* What a function's own declaration and body say of how often it runs. */
static void start_from_shape(struct node *node)
{
    struct estimate *estimate = node->estimate;
    unsigned branches = branches_of(node);
    estimate->cause = hot_shape_of(node);
    estimate->is_hot_by_shape = estimate->cause != CAUSE_NONE;
    if (!estimate->cause)
        estimate->cause = branches                    ? CAUSE_RECURSION
                          : is_container_member(node) ? CAUSE_CONTAINER
                                                      : CAUSE_NONE;
    estimate->around = estimate->is_hot_by_shape || branches > 1 ? DEEPEST
                       : estimate->cause                         ? FEW_TIMES
                                                                 : 0;
    estimate->own_around = estimate->around;
}

/* A free function of the interface that hands a range to the internals. It stays an entry point
 * though the library uses it too. */
static bool is_algorithm(const struct node *node)
{
    return node->estimate->delegates && !node->is_internal && !node->procedure.is_member &&
           node->procedure.arity.least > 2;
}

/* A loop over a few large objects looks like one over elements, so a public function that works on
 * a whole object, and gives no value for it, may stand in one. */
static bool is_step(const struct node *node)
{
    return !node->is_internal && node->procedure.gives_nothing &&
           node->estimate->weight[SURELY].size >= PER_ELEMENT &&
           node->estimate->around < 2 * PER_ELEMENT;
}

/* Whether it keeps its guard in spite of the loops around it. */
static bool is_large(const struct node *node)
{
    const struct estimate *estimate = node->estimate;
    return estimate->weight[SURELY].size > estimate->around || is_step(node) ||
           (is_algorithm(node) && estimate->own_around < PER_ELEMENT &&
            !node->procedure.is_forced_inline);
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
            if (around > target->estimate->around) {
                target->estimate->cause = CAUSE_CALL;
                target->estimate->caller = node;
                target->estimate->call = edge->call;
            }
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
    each (node, graph->all)
        (*node)->estimate = NEW(struct estimate);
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
static const char *cause_through(const struct node *caller, const struct call *call)
{
    const char *name = caller->function ? caller->function->qualified_name : caller->procedure.name;
    if (call->kind == CALL_IMPLIED)
        return "its class is constructed that often";
    return format(call->kind == CALL_FUNCTOR ? "%s passes it to another function"
                  : call->around             ? "%s calls it in a loop"
                                             : "%s calls it, and runs that often",
                  name);
}

static const char *cause_of(const struct estimate *estimate)
{
    static const char *const causes[] = {[CAUSE_DEVICE] = "device code can call it",
                                         [CAUSE_ITERATOR] = "it is part of an iterator",
                                         [CAUSE_FUNCTOR] = "it is a functor, or gives an element",
                                         [CAUSE_RECURSION] = "it is recursive",
                                         [CAUSE_CONTAINER] =
                                             "it is a container's member, and has no loop"};
    return estimate->cause == CAUSE_CALL ? cause_through(estimate->caller, estimate->call)
                                         : causes[estimate->cause];
}

const struct reason *omission_of(const struct call_graph *graph, const struct body *body,
                                 bool is_internal)
{
    const struct node *node = node_at(graph, body->procedure);
    if (!node)
        return NULL;
    const struct procedure *procedure = &node->procedure;
    bool is_symbol = is_operator_name(procedure->name) && !equal(procedure->name, "operator()");
    struct weight weight = node->estimate->weight[is_internal || is_symbol ? SURELY : POSSIBLY];
    if (weight.cost < WORK || (is_symbol && weight.size < PER_ELEMENT))
        return because(REASON_TRIVIAL);
    if (node->estimate->around && !is_large(node))
        return because(REASON_PER_ELEMENT, cause_of(node->estimate));
    if (procedure->may_be_for_device && weight.size < (is_internal ? IN_PARALLEL : PER_ELEMENT))
        return because(REASON_PER_ELEMENT, "device code can call it");
    if (procedure->is_forced_inline && weight.size < IN_PARALLEL)
        return because(REASON_PER_ELEMENT, "it is forced inline");
    return !body->obstacle && is_in_tail_cycle(node) ? because(REASON_TAIL_CALL) : NULL;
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
