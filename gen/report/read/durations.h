/* How long a range's single calls took, in memory that does not grow with their number. */
#ifndef REPORT_READ_DURATIONS_H
#define REPORT_READ_DURATIONS_H

#include "base/memory.h"

struct durations {
    uint64_t count, min_ns, max_ns;
    LIST(struct bucket {
        uint32_t index;
        uint64_t count;
    })
    buckets; /* only those in use, in order */
};

/* So many calls took about this long. The least and the most that any took are exact. */
struct timing {
    uint64_t count, ns, min_ns, max_ns;
};

void add_timing(struct durations *durations, struct timing timing);

/* The time that this percentage of the calls did not exceed, to 1.6% of what was added. */
uint64_t quantile_ns(const struct durations *durations, unsigned percent);

#endif
