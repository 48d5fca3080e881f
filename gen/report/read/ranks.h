/* The processes and ranks of a trace as wholes: how long they ran, and which cannot be trusted. */
#ifndef REPORT_READ_RANKS_H
#define REPORT_READ_RANKS_H

#include "report/read/profile.h"
#include "run/directory.h"

/* What a file tells of its process as a whole. */
struct life {
    const struct process_file *file;
    int32_t rank;           /* or -1 */
    bool is_whole;          /* the file is */
    bool has_age;           /* older recorders gave none */
    uint64_t age_ns, birth; /* as in trace_process */
    uint64_t recorded_ns;   /* from its first event to its last sign of life */
    uint64_t inside_ns;     /* its main thread's, in scoped ranges */
    struct profile *main;   /* where that thread's ranges went; null if it had none */
};

typedef LIST(struct life) lives;

bool has_rank(rank_list ranks, int32_t rank);

/* The rank, or -1, of each file that is blank, unreadable or gone. */
rank_list find_losses(process_files files, process_files unreadable,
                      const struct trace_index *index);

/* Names the damaged ranks, and notes those and the silent ones. Needs the number of ranks. */
void find_damaged_ranks(struct profile *profile, lives all, rank_list lost,
                        const struct trace_index *index);

/* Gives the wall time of the longest rank's command, or 0 if none has ended. */
uint64_t longest_command_ns(const struct trace_index *index);

/* Sets wall_ns and outside_ns of the profile and its parts, once the damaged ranks are known. */
void time_run(struct profile *profile, lives all, const struct trace_index *index);

#endif
