/* Switches off the ranges of a label that has had many short calls. A site that is watched has
 * other functions for its begin and its end, so the fast paths know nothing of this. */
#ifndef NVGEN_THROTTLE_H
#define NVGEN_THROTTLE_H

#include "core/stack.h"

/* One for each label in a domain, zeroed at first. */
struct nvgen_tally {
    uint64_t calls, ns;
    struct nvgen_site_record *sites;
    bool is_throttled;
};

/* A site record's part. */
struct nvgen_watch {
    struct nvgen_tally *tally; /* null if the site is not watched */
    struct nvgen_site_record *next;
    nvgen_begin_fn *begin;
    nvgen_end_fn *end;
};

/* For a site that is on, before it is first used. Needs the lock. */
void nvgen_throttle_watch(struct nvgen_site_record *site, struct nvgen_tally *tally);

#endif
