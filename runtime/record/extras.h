/* Tells the timeline when a path's extra counters change, for a window that is taken later. */
#ifndef NVGEN_EXTRAS_H
#define NVGEN_EXTRAS_H

#include "core/recorder.h"

struct path;
struct thread;

/* What the timeline has been told of a path's trace_extra. */
struct told {
    uint64_t offset; /* of that record */
    uint64_t counted;
    uint64_t *quiet_until;         /* in its last event; may be null */
    const struct nvgen_pass *pass; /* null unless the path is in its parent's list */
    struct path *watched, *next;   /* the children whose calls may be counted just now */
};

/* Adds an event with the path's counters. */
void extras_tell(struct thread *thread, struct path *path, uint64_t now);

/* The same after a timed call, if the next ones have that pass. */
void extras_watch(struct thread *thread, struct path *path, const struct nvgen_pass *pass);

/* Brings the timeline up to date on the calls counted from two paths. The second may be null. */
void extras_look(struct thread *thread, struct path *path, struct path *other, uint64_t now);

#endif
