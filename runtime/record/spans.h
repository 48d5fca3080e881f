/* Open unique ranges, which any thread may end. An id names a slot and one use of it, so an id that
 * is made up or ended twice is told from a live one. */
#ifndef NVGEN_SPANS_H
#define NVGEN_SPANS_H

#include "timeline.h"

/* A thread's free slots. Whoever ends a range hands its slot back through `returned`. */
struct span_pool {
    struct span *free, *returned;
    size_t count; /* with those in use */
};

/* For the pool's thread: whether all its ranges have ended. */
bool spans_are_over(const struct span_pool *pool);

/* The range's id, or 0 if memory has run out. */
uint64_t span_begin(struct span_pool *pool, struct timeline *timeline, const struct path *path,
                    const struct payload *payload, uint64_t now);
void span_end(const struct span_pool *own, struct timeline *timeline, const struct name *domain,
              uint64_t id, const struct payload *payload, uint64_t now);

/* Gives the number of open ranges, and lists as many as there is room for. Needs the file's lock.
 */
size_t spans_list(struct trace_open *list, size_t room);

/* In a child of fork: the ranges that are open are the parent's to count. */
void spans_disown(void);

#endif
