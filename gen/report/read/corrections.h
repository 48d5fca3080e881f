/* Turns what one process has measured into what its program took: nvgen's own cost comes off, and
 * the calls that were only counted get their time. */
#ifndef REPORT_READ_CORRECTIONS_H
#define REPORT_READ_CORRECTIONS_H

#include "report/read/profile.h"

/* A node of the file as it was recorded, or a thread outside its ranges. */
struct entry {
    struct node *node;
    struct profile *profile;
    enum trace_kind kind;
    struct trace_cost cost; /* of its way in */
    uint64_t begun, ns;     /* which the node has been given */
    struct trace_extra extra;
    LIST(struct entry *) children;

    /* For correct_thread. */
    double calls, counted, total, estimate, call_costs, uncertain;
    size_t height;
};

/* An entry like that one, with no children. It lasts until forget_entries, after which its memory
 * serves the next file. */
struct entry *new_entry(struct entry like);
void forget_entries(void);

/* Corrects the nodes below a thread's root, whose `ns` is the longest that the thread can have run.
 * Gives nvgen's cost on that thread. Each entry's `total` is then its corrected time. */
uint64_t correct_thread(const struct trace_header *header, struct entry *root);

#endif
