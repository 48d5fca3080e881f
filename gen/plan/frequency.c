#include "plan/frequency.h"

enum { MAX_TRIVIAL_COST = 4, WORK = MAX_TRIVIAL_COST + 1, LONG_BODY = 20 };

/* In a template a callee is often only a name. POSSIBLY takes the largest function of that name,
 * and SURELY the smallest that does anything. */
enum certainty { SURELY, POSSIBLY, CERTAINTIES };

typedef LIST(struct node *) nodes;

struct edge {
    const struct call *call;
    nodes targets;
    struct node *callee; /* if it can mean only one */
};

/* Of the calls that are sure, and of all that a name may mean. */
enum { SURE_CALLS, ALL_CALLS, GRAPHS };

struct node {
    struct procedure procedure;
    const struct function *function; /* null beyond the scope */
    LIST(struct edge) edges;
    struct weight {
        unsigned cost; /* statements, up to WORK */
        unsigned size;
    } weight[CERTAINTIES];
    unsigned around;
    unsigned own_around; /* less what its callers only inherit */
    const char *cause;
    bool is_internal, is_called, is_hot_by_shape;
    bool delegates; /* its loops are in the library's internals */
    struct {
        unsigned visit, lowest, cycle;
    } in[GRAPHS];
};

struct call_graph {
    struct map by_key; /* to lists of nodes */
    nodes all, path;
    unsigned visits;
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

static struct node *node_at(const struct call_graph *graph, const char *place)
{
    const nodes *found = place ? map_get(&graph->by_key, place) : NULL;
    return found ? found->items[0] : NULL;
}

static void add_once(nodes *list, struct node *node)
{
    each (other, *list)
        if (*other == node)
            return;
    push(list, node);
}

/* Each parse that saw a body may have seen other branches of it. */
static void add_procedure(struct call_graph *graph, const struct procedure *procedure)
{
    struct node *node = node_at(graph, procedure->keys.items[0]);
    if (!node) {
        push(&graph->all, node = NEW(struct node));
        node->procedure = *procedure;
    }
    each (key, procedure->keys) {
        void **slot = map_slot(&graph->by_key, *key);
        add_once(*slot = *slot ? *slot : NEW(nodes), node);
    }
    node->procedure.statements = larger(node->procedure.statements, procedure->statements);
    node->procedure.size = (unsigned char)larger(node->procedure.size, procedure->size);
    node->procedure.works |= procedure->works || procedure->statements >= LONG_BODY;
    node->procedure.is_for_device |= procedure->is_for_device;
    bool is_known = node->edges.count == procedure->calls.count;
    each (call, procedure->calls)
        if (!is_known)
            push(&node->edges, {.call = call});
}

static void add_targets(const struct call_graph *graph, struct edge *edge, const char *key)
{
    const nodes *found = map_get(&graph->by_key, key);
    unsigned given = edge->call->arguments;
    for (size_t i = 0; found && i < found->count; i++) {
        const struct procedure *procedure = &found->items[i]->procedure;
        if (given == ANY_ARGUMENTS ||
            (procedure->least_arguments <= given && given <= procedure->most_arguments))
            add_once(&edge->targets, found->items[i]);
    }
}

static void resolve(const struct call_graph *graph, struct edge *edge)
{
    each (key, edge->call->keys)
        add_targets(graph, edge, *key);
    if (edge->targets.count == 1 && edge->call->kind == CALL_MADE && !edge->call->is_open)
        edge->callee = edge->targets.items[0];
    if (!edge->targets.count && edge->call->or_key)
        add_targets(graph, edge, edge->call->or_key);
}

/* Tarjan's algorithm. */
static void find_cycles(struct call_graph *graph, struct node *node, int kind)
{
    __auto_type own = &node->in[kind];
    own->visit = own->lowest = ++graph->visits;
    push(&graph->path, node);
    each (edge, node->edges)
        each (callee, edge->targets) {
            if (kind == SURE_CALLS ? !edge->callee : edge->call->kind != CALL_MADE)
                break;
            if (!(*callee)->in[kind].visit)
                find_cycles(graph, *callee, kind);
            if (!(*callee)->in[kind].cycle)
                own->lowest = smaller(own->lowest, (*callee)->in[kind].lowest);
        }
    while (own->lowest == own->visit && !own->cycle)
        graph->path.items[--graph->path.count]->in[kind].cycle = own->visit;
}

static bool recurs(const struct node *node, const struct edge *edge)
{
    return edge->callee && edge->callee->in[SURE_CALLS].cycle == node->in[SURE_CALLS].cycle;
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
        struct weight weight = target->weight[certainty];
        if (target->procedure.is_kernel)
            weight = (struct weight){WORK, IN_PARALLEL};
        else if (is_operator(target) || target->procedure.is_iterator)
            weight.size = smaller(weight.size, larger(target->weight[SURELY].size, PER_ELEMENT));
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
        if ((*target)->weight[POSSIBLY].size >= PER_ELEMENT &&
            ((*target)->is_internal || ((*target)->delegates && is_namesake(node, edge))))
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
    bool delegated = node->delegates;
    each (edge, node->edges) {
        if (edge->call->kind != CALL_MADE)
            continue;
        struct weight callee =
            recurs(node, edge) ? (struct weight){WORK, 0} : weight_of(edge, certainty);
        cost += callee.cost == WORK ? WORK : callee.cost - (callee.cost > 0);
        size = larger(size, nest(certainty == SURELY ? edge->call->nesting : 0, callee.size));
        node->delegates |= hands_on_loops(node, edge);
    }
    size = nest(branches_of(node) > 1 ? PER_ELEMENT : 0, size);
    size -= size > PER_ELEMENT && size < IN_PARALLEL ? size & FEW_TIMES : 0;
    struct weight *weight = &node->weight[certainty], before = *weight;
    *weight = (struct weight){larger(smaller(cost, WORK), before.cost), larger(size, before.size)};
    return weight->cost > before.cost || weight->size > before.size || node->delegates != delegated;
}

static const char *shape_of(const struct node *node)
{
    const char *name = node->procedure.name;
    unsigned size = node->weight[SURELY].size;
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
    node->is_hot_by_shape = (node->cause = shape_of(node));
    if (!node->cause && branches)
        node->cause = "it is recursive";
    else if (!node->cause && node->procedure.handles_element)
        node->cause = "by its name it handles one element";
    node->around = node->is_hot_by_shape || branches > 1 ? DEEPEST : node->cause ? FEW_TIMES : 0;
    node->own_around = node->around;
}

/* A free function of the interface that hands a range to the internals. It stays an entry point
 * though the library uses it too. */
static bool is_algorithm(const struct node *node)
{
    return node->delegates && !node->is_internal && !node->procedure.is_member &&
           node->procedure.least_arguments > 2;
}

/* It works on a whole object and gives no value for it, or it calls out of the library. */
static bool is_step(const struct node *node)
{
    each (edge, node->edges)
        if (edge->call->is_opaque && !edge->targets.count && edge->call->unseen >= PER_ELEMENT)
            return true;
    return node->procedure.gives_nothing && node->weight[SURELY].size >= PER_ELEMENT;
}

/* More loops lie inside it than around it. */
static bool is_large(const struct node *node)
{
    if (node->weight[SURELY].size > node->around)
        return true;
    if (is_operator(node) || node->procedure.is_iterator)
        return false;
    if (node->weight[POSSIBLY].size == IN_PARALLEL)
        return !node->procedure.is_for_device || is_algorithm(node);
    if (node->around == FEW_TIMES && !node->is_internal && !node->procedure.handles_element &&
        node->weight[POSSIBLY].size >= PER_ELEMENT)
        return true;
    /* A loop over a few large objects looks like one over elements. */
    if (node->around <= PER_ELEMENT + FEW_TIMES && !node->is_internal && is_step(node))
        return true;
    return is_algorithm(node) && node->own_around < PER_ELEMENT &&
           !node->procedure.is_forced_inline;
}

/* A name alone does not make an entry point hot: not in the code below that one, nor, if it is a
 * large one, outside a loop. */
static bool is_false_lead(const struct node *node, const struct edge *edge,
                          const struct node *target)
{
    unsigned size = target->weight[SURELY].size;
    if (edge->callee || edge->call->kind != CALL_MADE || target->is_internal || size < PER_ELEMENT)
        return false;
    return (edge->targets.count > 1 && target->in[ALL_CALLS].cycle == node->in[ALL_CALLS].cycle) ||
           (size > PER_ELEMENT && !edge->call->around && !node->is_hot_by_shape &&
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
    unsigned inherited = is_large(node) ? 0 : node->around;
    each (edge, node->edges) {
        unsigned around = nest(inherited, edge->call->around);
        unsigned own = node->is_hot_by_shape ? around : edge->call->around;
        each (at, edge->targets) {
            struct node *target = *at;
            if ((around <= target->around && own <= target->own_around) || target == node ||
                recurs(node, edge) || is_false_lead(node, edge, target))
                continue;
            if (around > target->around)
                target->cause = cause_through(node, edge->call);
            target->around = larger(target->around, around);
            target->own_around = larger(target->own_around, own);
            changed = true;
        }
    }
    return changed;
}

struct call_graph *weigh_calls(const struct unit *unit)
{
    struct call_graph *graph = NEW(struct call_graph);
    each (procedure, unit->procedures)
        add_procedure(graph, *procedure);
    each (function, unit->functions) {
        struct node *node = (*function)->body ? node_at(graph, (*function)->body->procedure) : NULL;
        if (node) {
            node->function = *function;
            node->is_internal = is_internal(*function) || !(*function)->is_public;
        }
    }
    each (node, graph->all)
        each (edge, (*node)->edges) {
            resolve(graph, edge);
            each (target, edge->targets)
                (*target)->is_called |= *target != *node;
        }
    for (int kind = 0; kind < GRAPHS; kind++)
        each (node, graph->all)
            if (!(*node)->in[kind].visit)
                find_cycles(graph, *node, kind);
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
    struct weight weight = node->weight[is_internal || is_symbol ? SURELY : POSSIBLY];
    if (weight.cost < WORK ||
        (weight.size < PER_ELEMENT && (is_symbol || (is_internal && !node->procedure.works))))
        return "trivial body";
    if (node->around && !is_large(node))
        return format("per element: %s", node->cause);
    if (node->procedure.may_be_for_device &&
        weight.size < (is_internal ? IN_PARALLEL : PER_ELEMENT))
        return "per element: device code can call it";
    if (node->procedure.is_forced_inline && weight.size < IN_PARALLEL)
        return "per element: it is forced inline";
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
