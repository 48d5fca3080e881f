/* With --timeline: every event, in chunks of the file that each thread has to itself. */
#ifndef NVGEN_TIMELINE_H
#define NVGEN_TIMELINE_H

#include "paths.h"

extern bool timeline_wanted;

struct timeline {
    struct trace_events *chunk;
    uint32_t thread; /* the one that owns it now */
    bool failed;
    bool is_rehearsed; /* it takes events outside a window too */
    struct trace_event *last;
    const struct path *top_before; /* while the last event is ahead of the thread's stack */
};

/* A new thread has taken over the record. */
void timeline_adopt(struct timeline *timeline);

/* `subject` is the offset of a node or a space. `word` is written unless the type has none. */
void timeline_add(struct timeline *timeline, enum trace_event_type type, uint64_t subject,
                  uint64_t ticks, uint64_t word, const struct payload *payload);

/* Adds a TRACE_COUNTERS event. Gives its word, which may be changed later; or null. */
uint64_t *timeline_add_counters(struct timeline *timeline, const struct trace_extra *extra,
                                uint64_t offset, uint64_t ticks);

/* A push or a pop is written first, and the thread's stack changes afterwards. These two stand
 * around both steps, so that the event can be taken back if a signal handler jumps out between. */
static inline void timeline_begin_change(struct timeline *timeline, const struct path *top)
{
    timeline->last = NULL;
    SIGNAL_FENCE();
    timeline->top_before = top;
    SIGNAL_FENCE();
}

static inline void timeline_end_change(struct timeline *timeline)
{
    SIGNAL_FENCE();
    timeline->top_before = NULL;
}

/* After such a jump, once the stack has been mended and has that top. */
void timeline_mend(struct timeline *timeline, const struct path *top);

#endif
