/* Switches off the ranges of a label that has had many short calls, or has them counted if the tool
 * is the recorder. A site that is watched has other functions for its begin and its end. */
#ifndef NVGEN_THROTTLE_H
#define NVGEN_THROTTLE_H

#include "core/stack.h"

/* One for each label in a domain, zeroed at first. */
struct nvgen_tally {
    uint64_t calls;
    uint64_t ns, sampled_ns; /* two estimates of their total time, which throttle.c explains */
    struct nvgen_watch *watches;
    bool is_throttled;
    uint32_t number; /* the recorder's */
};

/* For a site's range that is on, before it is first used. `*on` is cleared once it is switched off.
 * Needs the lock. */
void nvgen_throttle_watch(struct nvgen_range *range, const struct nvgen_range **on,
                          struct nvgen_tally *tally);

#endif
