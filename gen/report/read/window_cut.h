/* The window in one process's file. The file is then read as if it had been recorded only from the
 * window's start to its end: its header has those times, and its records the window's counters. */
#ifndef REPORT_READ_WINDOW_CUT_H
#define REPORT_READ_WINDOW_CUT_H

#include "report/read/window.h"
#include "run/directory.h"

/* The part of a record that a snapshot copies. */
union counters {
    struct trace_record record;
    struct trace_node node;
    struct trace_times times;
    struct trace_last_call last_call;
    struct trace_space space;
    struct trace_holder holder;
    struct trace_extra extra;
    uint64_t words[TRACE_COPIED_WORDS];
};

struct cut {
    struct window_option recorded; /* what the file was recorded with */
    uint64_t calls;                /* of the label */
    bool has_opened, has_closed;
    bool lacks_counts;       /* its timeline does not tell when throttled calls came */
    bool is_label_throttled; /* before the window's end, so that its calls cannot be numbered */
    uint64_t doubtful_calls; /* throttled ones, which may lie on either side of one of its ends */
    uint64_t from, to;
    /* The counters of each record that has anything in the window. A node's `begun` is its calls,
     * and its `ticks` all its time, that of open calls too. */
    offset_table shares;
    LIST(struct trace_times) times;   /* records that the file does not have */
    LIST(struct trace_open) at_start; /* in a recorded window, the ranges that were open then */

    /* As they are in the file: its header, and the node that is being passed on. What is open at
     * the end, or just now, is told by these. */
    struct trace_header header;
    struct trace_node node;
};

/* Cuts the profile's files to the window that they were recorded with or that is asked for, if any,
 * and gives the runs its length. False after an error that leaves nothing to report. */
bool cut_files(struct profile *profile, const char *directory, struct trace_index *index,
               passages *all);

/* As read_records, for all but the timeline. */
bool read_cut_records(const struct process_file *file, record_function *take, void *data);

/* The two ways to fill an empty cut. The first leaves it empty if the file was recorded with no
 * window, and the second needs a timeline. */
void cut_by_snapshots(struct cut *cut, const struct process_file *file);
void cut_by_timeline(struct cut *cut, const struct process_file *file, struct window_option window);

/* Leaves in `extra` what it has gained since it was `before`. */
void subtract_extra(struct trace_extra *extra, const struct trace_extra *before);

/* For cut_by_timeline, once the cut has its ends: gives it its shares of the extra counters.
 * `label_nodes` has those with the window's label. */
void cut_extras(struct cut *cut, const struct process_file *file, offset_table label_nodes);

static inline uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

#endif
