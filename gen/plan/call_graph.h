/* Who calls whom, across all the parses of an overlay. */
#ifndef PLAN_CALL_GRAPH_H
#define PLAN_CALL_GRAPH_H

#include "plan/site.h"

typedef LIST(struct node *) nodes;

struct edge {
    const struct call *call;
    nodes targets;       /* all that it may mean */
    struct node *callee; /* if it can mean only one */
};

/* The kinds of call whose cycles are found. */
enum reach {
    SURE_CALLS, /* those that can mean only one function */
    ALL_CALLS,  /* to all that a name may mean */
    TAIL_CALLS, /* the last ones that are sure, virtual or through a pointer */
    REACHES
};

struct node {
    struct procedure procedure;
    const struct function *function; /* null beyond the scope */
    LIST(struct edge) edges;
    bool is_internal;          /* it is static, hidden in its class, or in a namespace of details */
    struct estimate *estimate; /* frequency.c's */
    struct {
        unsigned visit, lowest, cycle;
    } in[REACHES];
};

struct call_graph {
    struct map by_key; /* to lists of nodes */
    nodes all;
};

struct call_graph *make_call_graph(const struct unit *unit);

/* Null if no parse has read that body. */
struct node *node_at(const struct call_graph *graph, const char *key);

/* Whether each can reach the other by such calls. */
bool share_cycle(const struct node *a, const struct node *b, enum reach reach);

/* Whether tail calls can lead from it back to it. A guard there would keep a frame for each round,
 * where the program has been using one for all. */
bool is_in_tail_cycle(const struct node *node);

#endif
