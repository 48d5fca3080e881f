/* Counts NVTX events on the calling thread's paths. None of these changes errno. */
#ifndef NVGEN_EVENTS_H
#define NVGEN_EVENTS_H

#include "paths.h"

/* The position of an event, in the function that NVTX calls. */
#define CALLER ((uintptr_t)__builtin_dwarf_cfa())

/* Once, before the first event. */
void events_start(void);
bool events_started(void);

/* Both give the zero-based depth on this thread, or a negative number. */
int event_push(const struct event *event);
int event_pop(const struct name *domain, uintptr_t position);

uint64_t event_range_start(const struct event *event);
void event_range_end(const struct name *domain, uint64_t id, uintptr_t position);
void event_mark(const struct event *event);

/* A push of what was pushed there last, as in a loop. False if it takes event_push. */
bool event_push_again(const struct name *domain, const struct name *name, uintptr_t position,
                      int *depth);

/* Around the recorder's other work, such as taking a name. False if the thread is in it already. */
bool event_aside_begin(int *saved_errno);
void event_aside_end(int saved_errno);

#endif
