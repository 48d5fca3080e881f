/* What recording has added to a run, and which labels to blame. */
#ifndef REPORT_READ_OVERHEAD_H
#define REPORT_READ_OVERHEAD_H

#include "report/read/profile.h"

/* A label, in all its domains. */
struct hot_label {
    const char *label;
    uint64_t calls, total_ns, overhead_ns;
    bool was_stopped; /* by the throttling of an older release, so its true cost is unknown */
};

struct tuning {
    LIST(struct hot_label *) skips; /* the dearest first */
    double percent_before, percent_after;
};

/* The labels that were stopped, and then the fewest that bring the overhead within that share of
 * the run. Only those of the form Lib::func are taken, so the rest may still exceed it. */
struct tuning tune(const struct profile *profile, double budget_percent);

/* Flags the throttled ranges of a finished profile, and adds the notes on those and on overhead. */
void note_overhead(struct profile *profile, const char *trace);

#endif
