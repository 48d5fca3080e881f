/* A trace in memory, with all its processes and threads added up. */
#ifndef REPORT_READ_PROFILE_H
#define REPORT_READ_PROFILE_H

#include "base/map.h"
#include "core/window_option.h"
#include "report/read/costs.h"
#include "report/read/durations.h"
#include "report/read/records.h"

extern const char *const trace_kind_names[];

/* This says how a trace is to be read. */
struct reading {
    enum by { BY_THREAD = 1, BY_RANK } by;
    bool groups;
    struct label_counters *counters; /* shared with other runs; null to keep such labels apart */
    struct window_option window;
    struct least_costs *costs; /* shared with other runs; null if each process keeps its own */
};

struct gpu_cost {
    uint64_t ns, ops;
};

struct cost {
    uint64_t calls, total_ns, self_ns;
    struct gpu_cost gpu;     /* launched inside it, or inside what it calls */
    struct gpu_cost own_gpu; /* launched while it was the innermost range */
    /* The time inside a scoped range in which no operation of its process ran on any device; and
     * the part of that in no nested range, on the threads that launch GPU work. */
    uint64_t idle_ns, own_idle_ns;
    /* The total, over the ranks of a parallel job. */
    uint64_t ranks_ns, max_ns;
    int32_t max_rank;
    uint64_t counted_ns; /* how much of the total the ranks so far have brought */
};

/* Each of these is the time that at least one of a device's operations covers, but for the idle
 * time, which is the rest from the first one's start to the last one's end. */
struct device_time {
    uint64_t busy_ns, idle_ns;
    uint64_t compute_ns, communication_ns, copy_ns;
    uint64_t exposed_ns; /* the communication and copies that no kernel hid */
};

/* This is a kernel, or a kind of copy or memset, on one device. With no name it is all work on a
 * device, and with no device it is a CUDA function, whose `ops` are its calls. Texts are interned.
 */
struct gpu_work {
    const char *name, *device;
    struct gpu_cost cost;
    /* In a range's list, this is the part for which that was the innermost range. In a profile's,
     * it is the part in no range. A call that is made inside another call is left out. */
    struct gpu_cost own;
    const char *short_name;         /* of a kernel; no other kernel of the profile has the same */
    const struct device_time *time; /* of all work on a device */
};

typedef LIST(struct gpu_work *) gpu_works;

typedef LIST(struct range *) range_list;

/* A label, wherever it was called. */
struct range {
    const char *domain, *label, *category;
    enum trace_kind kind;
    struct cost cost;
    struct durations per_call;     /* of the calls that ended; none in older traces */
    const char *longest_label;     /* that the longest of those had, if it was folded into this */
    gpu_works kernels, cuda_calls; /* the longest first */
    uint64_t overhead_ns;          /* what recording it added */
    uint64_t counted_calls;        /* those that were not timed, since it was throttled */
    uint64_t uncertain_ns; /* of its callers' own time, which may have passed in those calls */
    bool is_throttled;
    bool is_from_runtime;   /* the trace says that libnvgen opened it */
    size_t nesting;         /* while the tree is walked, */
    struct node *outermost; /* with the first of those calls */
};

typedef LIST(struct node *) nodes;

/* A range on one call path. */
struct node {
    struct range *range;
    struct node *parent;
    struct node *whole;     /* in a part, the same path in the whole profile */
    struct node *outermost; /* the first on its path with its range */
    struct cost cost;
    size_t depth;
    size_t nesting, deepest; /* of the calls that without_recursion merges into it */
    bool is_recursive;       /* its range is open around it */
    bool has_given;          /* calls of it have moved to another path, so it may have none left */
    bool is_touched;         /* by the rank that is being read */
    nodes children, touched_children;
};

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

struct domain_time {
    const char *domain;
    uint64_t self_ns, mean_ns; /* without ranks, the two are equal */
};

/* A thread, or a rank. Where there are no ranks, each process stands for one. */
struct part {
    int32_t rank;         /* or -1 */
    uint64_t pid, thread; /* of a rank, its first process and 0 */
    const char *name;     /* the thread's; may be null */
};

/* Where a thread of a running process is. */
struct position {
    struct part part;
    const char *host;
    const struct node *node; /* its innermost open range; null if it is in none */
    const struct node
        *counted; /* a throttled call from there that may not have returned; or null */
    uint64_t since_ticks, since_unix_ns, for_ns;
};

/* How the command ended. */
struct ending {
    bool has_ended;              /* though it may have left a daemon running */
    bool has_status;             /* older traces have none */
    int status;                  /* as a shell gives it; of several ranks, the highest */
    bool is_untold;              /* some `run` neither noted an end nor is found running */
    const char *died_in_range;   /* a label in which a process ended without exiting, or null */
    const char *died_near_range; /* the same, of a throttled call that may have returned */
    bool has_unexited;           /* some process ended without exiting, in a range or not */
};

typedef LIST(int32_t) rank_list; /* in order */

struct profile {
    struct reading reading;
    struct window_option window; /* that all figures are of; no label for a whole run */
    bool is_cut_short;           /* some process ended before the window did */
    process_files files;
    LIST(struct export_file *) exports; /* Nsight Systems', in place of those */
    size_t processes, ranks;
    rank_list damaged_ranks; /* they are in the totals, but not in the means */
    uint64_t peak_rss_bytes; /* of the largest process */
    /* The run from start to end, or 0 if the trace does not tell; and the time that a main thread
     * spent in no scoped range, as a mean over the ranks. */
    uint64_t wall_ns, outside_ns;
    uint64_t absent_ns; /* of the wall time, when a mean rank had no recorded process */
    /* How far a mean rank's times pass the wall time, since threads or processes ran at once. */
    uint64_t parallel_ns;
    /* The next two are summed over threads. A process's time counts once for each thread that made
     * as many calls as its busiest, and in part for the others. */
    uint64_t overhead_ns, run_ns;
    uint64_t own_work_ns; /* the part of the overhead that is no range's, such as first calls */
    uint64_t excess_ns;   /* the estimated cost for which the measured times had no room */
    bool has_gpu;         /* the trace tells of the GPU's work */
    struct gpu_cost gpu, gpu_outside;       /* all of it; and that launched in no range */
    gpu_works devices, kernels, cuda_calls; /* in a range or not; the longest first */
    /* The time between a process's first operation and its last in which none ran, and no thread
     * that launches them was in a scoped range. It is summed over the processes. */
    uint64_t idle_outside_ns;
    const char *command;
    bool is_running, runs_elsewhere; /* the second, if some of it does so on another host */
    LIST(struct position) positions; /* by rank and process */
    struct ending ending;
    strings threads; /* their names */
    strings notes;   /* what a reader of these figures must know */
    struct node root;
    nodes tree;        /* scoped nodes, each before its children, the longest first */
    range_list ranges; /* the longest first */
    LIST(struct domain_time *) domains; /* the longest first */
    LIST(struct space *) spaces;        /* the highest first */
    LIST(struct problem *) problems;
    bool uses_cuda, has_throttled;
    bool has_costs; /* the run has measured nvgen's, and the times are without them */

    LIST(struct profile *) parts; /* with --by */
    struct profile *whole;        /* in a part, */
    struct part part;             /* and which it is */
    struct map nodes_by_key, ranges_by_key, spaces_by_key, problems_by_key, parts_by_key;
};

static inline const struct profile *whole_of(const struct profile *profile)
{
    return profile->whole ? profile->whole : profile;
}

/* Gives the number of undamaged ranks, and at least 1. */
static inline uint64_t rank_count(const struct profile *profile)
{
    size_t damaged = profile->damaged_ranks.count;
    return profile->ranks > damaged ? profile->ranks - damaged : 1;
}

/* The time in scoped ranges; and what percentages are of: the wall time of all ranks, or else that.
 * A part with no wall time of its own has the whole's. */
uint64_t ranged_ns(const struct profile *profile);
uint64_t whole_ns(const struct profile *profile);

/* The mean over the ranks, and how far the slowest is above it: 0.5 for half as long again. */
uint64_t mean_ns(const struct profile *profile, const struct cost *cost);
double imbalance(const struct profile *profile, const struct cost *cost);

/* Gives copies of the entries that have an own part, with that as their cost, the longest first. */
gpu_works own_works(gpu_works works);
void sort_works(gpu_works works);

/* Whether the report has figures of CUDA calls, as it may where no GPU work was launched. */
static inline bool has_cuda_calls(const struct profile *profile)
{
    return profile->has_gpu || whole_of(profile)->cuda_calls.count;
}

/* The labels from the outermost range down to the node; of a deep path, the last `most`. */
strings path_of(const struct node *node, size_t most);

/* The readers and the views build a profile with these, and each adds to what is there already. */
struct node *child_for(struct profile *profile, struct node *parent, struct range *range);
void profile_problem(struct profile *profile, struct problem problem);

/* Gives a copy, which the profile keeps while no process has a higher peak. Its texts are interned.
 */
struct space *profile_space(struct profile *profile, struct space given);

/* Where a thread's ranges go: without --by, the profile itself. What the next three add to a part,
 * they add to the whole too. */
struct profile *part_for(struct profile *profile, struct part thread);

/* The texts of `wanted` are interned. */
struct node *profile_node(struct profile *profile, struct node *parent, struct range wanted);
void add_time(struct node *node, uint64_t calls, uint64_t total_ns);

/* `label` is the one that the calls had. It may be null where that is the node's. */
void add_call_times(struct node *node, struct timing timing, const char *label);

/* A reader calls this after the last process of a rank. The rank is -1 for processes that have
 * none, or that are left out of the means. */
void profile_end_rank(struct profile *profile, int32_t rank);

/* Sums and sorts the profile and its parts. */
void profile_finish(struct profile *profile);

/* Sets parallel_ns of the profile and its parts, once all their other times are known. */
void find_parallel_time(struct profile *profile);

/* All below the root, each before its children, and those in the order that `compare` gives. */
nodes in_order(struct node *root, int (*compare)(const void *, const void *));
int longest_node_first(const void *first, const void *second);
int longest_first(uint64_t a_ns, uint64_t b_ns, const struct range *a, const struct range *b);

#endif
