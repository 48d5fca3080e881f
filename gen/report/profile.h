/* A trace in memory, with all its processes and threads added up. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "base/map.h"
#include "record/trace_format.h"

extern const char *const trace_kind_names[];

struct cost {
    uint64_t calls, total_ns, self_ns;
};

/* A label, wherever it was called. */
struct range {
    const char *domain, *label, *category;
    enum trace_kind kind;
    struct cost cost;
    size_t nesting; /* while the tree is walked */
};

/* A range on one call path. */
struct node {
    struct range *range;
    struct cost cost;
    size_t depth;
    LIST(struct node *) children;
};

struct problem {
    const char *kind, *domain, *label;
    uint64_t count;
};

struct profile {
    size_t processes;
    uint64_t peak_rss_bytes; /* of the largest process */
    bool uses_cuda;
    struct node root;
    LIST(struct node *) tree;    /* scoped nodes, each before its children, the longest first */
    LIST(struct range *) ranges; /* the longest first */
    LIST(struct problem *) problems;
    struct map nodes_by_key, ranges_by_key, problems_by_key;
};

/* Reports each file that it cannot read, and goes on with the others. */
struct profile *read_profile(const char *directory);

/* For read_profile: each adds to what is there already. */
struct node *profile_node(struct profile *profile, struct node *parent, struct range wanted);
void profile_problem(struct profile *profile, struct problem problem);
void profile_finish(struct profile *profile);

#endif
