/* Switches off the ranges of a label that has had many short calls. A site that is watched has
 * other functions for its begin and its end, so the fast paths know nothing of this. */
#ifndef NVGEN_THROTTLE_H
#define NVGEN_THROTTLE_H

#include "core/stack.h"

/* One for each label in a domain, zeroed at first. */
struct nvgen_tally {
    uint64_t calls;
    uint64_t ns, sampled_ns; /* two estimates of their total time, which throttle.c explains */
    struct nvgen_watch *watches;
    bool is_throttled;
};

/* For a site's range that is on, before it is first used. `*on` is cleared once it is throttled.
 * Needs the lock. */
void nvgen_throttle_watch(struct nvgen_range *range, const struct nvgen_range **on,
                          struct nvgen_tally *tally);

#endif
