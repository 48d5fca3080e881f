/* Each parse describes its bodies and their calls by keys, since a callee may be in another source,
 * and in a template is often only a name. This file makes one node of each body, gives each call
 * the nodes that have its keys and take its number of arguments, and finds the cycles with Tarjan's
 * algorithm for strongly connected components. */
#include "plan/call_graph.h"

struct node *node_at(const struct call_graph *graph, const char *key)
{
    const nodes *found = key ? map_get(&graph->by_key, key) : NULL;
    return found ? found->items[0] : NULL;
}

static void add_once(nodes *list, struct node *node)
{
    each (other, *list)
        if (*other == node)
            return;
    push(list, node);
}

static void add_keys(struct call_graph *graph, struct node *node, strings keys)
{
    each (key, keys) {
        void **slot = map_slot(&graph->by_key, *key);
        add_once(*slot = *slot ? *slot : NEW(nodes), node);
    }
}

/* Each parse that saw a body may have seen other branches of it. */
static void add_procedure(struct call_graph *graph, const struct procedure *procedure)
{
    struct node *node = node_at(graph, procedure->keys.items[0]);
    if (!node) {
        push(&graph->all, node = NEW(struct node));
        node->procedure = *procedure;
    }
    add_keys(graph, node, procedure->keys);
    if (procedure->statements > node->procedure.statements)
        node->procedure.statements = procedure->statements;
    if (procedure->size > node->procedure.size)
        node->procedure.size = procedure->size;
    node->procedure.works |= procedure->works;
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
            (procedure->arity.least <= given && given <= procedure->arity.most))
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

static bool is_within(const struct edge *edge, enum reach reach)
{
    const struct call *call = edge->call;
    if (reach == TAIL_CALLS)
        return call->is_last &&
               (edge->callee || call->is_virtual || call->kind == CALL_THROUGH_POINTER);
    return reach == SURE_CALLS ? edge->callee != NULL : call->kind == CALL_MADE;
}

struct cycle_search {
    enum reach reach;
    nodes path;
    unsigned visits;
};

static void find_cycles(struct cycle_search *search, struct node *node)
{
    enum reach reach = search->reach;
    __auto_type own = &node->in[reach];
    own->visit = own->lowest = ++search->visits;
    push(&search->path, node);
    each (edge, node->edges)
        for (size_t i = 0; i < edge->targets.count && is_within(edge, reach); i++) {
            struct node *callee = edge->targets.items[i];
            if (!callee->in[reach].visit)
                find_cycles(search, callee);
            if (!callee->in[reach].cycle && callee->in[reach].lowest < own->lowest)
                own->lowest = callee->in[reach].lowest;
        }
    while (own->lowest == own->visit && !own->cycle)
        search->path.items[--search->path.count]->in[reach].cycle = own->visit;
}

struct call_graph *make_call_graph(const struct unit *unit)
{
    struct call_graph *graph = NEW(struct call_graph);
    each (procedure, unit->procedures)
        if (!(*procedure)->is_reference)
            add_procedure(graph, *procedure);
    each (procedure, unit->procedures) {
        struct node *node = node_at(graph, (*procedure)->keys.items[0]);
        if (node && (*procedure)->is_reference)
            add_keys(graph, node, (*procedure)->keys);
    }
    each (function, unit->functions) {
        struct node *node = (*function)->body ? node_at(graph, (*function)->body->procedure) : NULL;
        if (node) {
            node->function = *function;
            node->is_internal = is_internal(*function) || !(*function)->is_public;
        }
    }
    each (node, graph->all)
        each (edge, (*node)->edges)
            resolve(graph, edge);
    for (enum reach reach = SURE_CALLS; reach < REACHES; reach++) {
        struct cycle_search search = {.reach = reach};
        each (node, graph->all)
            if (!(*node)->in[reach].visit)
                find_cycles(&search, *node);
    }
    return graph;
}

bool share_cycle(const struct node *a, const struct node *b, enum reach reach)
{
    return a->in[reach].cycle == b->in[reach].cycle;
}

bool is_in_tail_cycle(const struct node *node)
{
    each (edge, node->edges)
        each (target, edge->targets)
            if (is_within(edge, TAIL_CALLS) && share_cycle(node, *target, TAIL_CALLS))
                return true;
    return false;
}
