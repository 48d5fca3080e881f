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
};

/* A new thread has taken over the record. */
void timeline_adopt(struct timeline *timeline);

/* `subject` is the offset of a node or a space. `word` is written unless the type has none. */
void timeline_add(struct timeline *timeline, enum trace_event_type type, uint64_t subject,
                  uint64_t ticks, uint64_t word, const struct payload *payload);

#endif
