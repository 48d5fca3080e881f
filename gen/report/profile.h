/* A trace in memory, with all its processes and threads added up. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "base/map.h"
#include "report/records.h"

extern const char *const trace_kind_names[];

struct cost {
    uint64_t calls, total_ns, self_ns;
    /* The total, over the ranks of a parallel job. */
    uint64_t ranks_ns, max_ns;
    int32_t max_rank;
    uint64_t counted_ns; /* how much of the total the ranks so far have brought */
};

/* A label, wherever it was called. */
struct range {
    const char *domain, *label, *category;
    enum trace_kind kind;
    struct cost cost;
    uint64_t overhead_ns; /* an estimate of what recording it added */
    bool is_throttled;
    size_t nesting; /* while the tree is walked */
};

/* A range on one call path. */
struct node {
    struct range *range;
    struct node *parent;
    struct cost cost;
    size_t depth;
    bool is_recursive; /* its range is open around it */
    LIST(struct node *) children;
};

typedef LIST(struct node *) nodes;

struct holder {
    const struct node *node; /* the range around the allocations, or the root */
    uint64_t bytes;
};

/* A memory space, in the process where its peak was highest. */
struct space {
    const char *domain, *label;
    uint64_t peak_bytes;
    int32_t rank;
    LIST(struct holder) at_peak; /* the largest first */
};

struct problem {
    const char *kind, *domain, *label;
    uint64_t count;
};

struct profile {
    process_files files;
    size_t processes, ranks;
    uint64_t peak_rss_bytes; /* of the largest process */
    /* Both summed over threads. A process's time counts once for each thread that made as many
     * calls as its busiest, and in part for the others. */
    uint64_t overhead_ns, run_ns;
    const char *command;
    strings threads; /* their names */
    strings notes;   /* what a reader of these figures must know */
    struct node root;
    nodes tree;                  /* scoped nodes, each before its children, the longest first */
    LIST(struct range *) ranges; /* the longest first */
    LIST(struct space *) spaces; /* the highest first */
    LIST(struct problem *) problems;
    bool uses_cuda, has_throttled;
    struct map nodes_by_key, ranges_by_key, problems_by_key;
};

/* Reports each file that it cannot read, and goes on with the others. */
struct profile *read_profile(const char *directory);

/* The mean over the ranks, and how far the slowest is above it: 0.5 for half as long again. */
uint64_t mean_ns(const struct profile *profile, const struct cost *cost);
double imbalance(const struct profile *profile, const struct cost *cost);

/* Less its shown values: Geo::run, for Geo::run(rows=3). */
const char *label_alone(const char *name);

/* The labels from the outermost range down to the node; of a deep path, the last `most`. */
strings path_of(const struct node *node, size_t most);

/* For read_profile and the views: each adds to what is there already. */
struct node *child_for(struct profile *profile, struct node *parent, struct range *range);
struct node *profile_node(struct profile *profile, struct node *parent, struct range wanted);
void profile_problem(struct profile *profile, struct problem problem);

/* After the last process of a rank, or of those that have none (-1). */
void profile_end_rank(struct profile *profile, int32_t rank);
void profile_finish(struct profile *profile);

/* All below the root, each before its children, and those in the order that `compare` gives. */
nodes in_order(struct node *root, int (*compare)(const void *, const void *));
int longest_first(uint64_t a_ns, uint64_t b_ns, const struct range *a, const struct range *b);

#endif
