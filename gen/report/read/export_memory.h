/* The memory spaces of one process, from its allocations in the order of their starts. */
#ifndef REPORT_READ_EXPORT_MEMORY_H
#define REPORT_READ_EXPORT_MEMORY_H

#include "report/read/export_events.h"

/* Empty when zeroed. */
struct memory {
    struct map known;
    LIST(struct level *) levels;
    LIST(struct allocation {
        int64_t end;
        uint64_t bytes;
        struct holding *holding;
    })
    live; /* a heap, with the next to end first */
};

/* `holder` is the range around it, or the root. */
void add_allocation(struct memory *memory, const struct export_event *span,
                    const struct node *holder);

/* Gives the profile each space whose peak is the highest so far, and makes way for the next
 * process. */
void keep_peaks(struct memory *memory, struct profile *profile, int32_t rank);

#endif
