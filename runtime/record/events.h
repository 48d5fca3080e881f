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
int event_push(struct event *event);
int event_pop(const struct name *domain, uintptr_t position);
int event_pop_with(const struct name *domain, const struct payload *payload, uintptr_t position);

/* As in struct nvgen_services. */
void event_unreturned(const struct name *domain, const char *label, bool was_left);

/* The service `depth` of core/recorder.h. */
int event_depth(const struct name *domain, const char *label);

uint64_t event_range_start(struct event *event);
void event_range_end(const struct name *domain, uint64_t id, const struct payload *payload,
                     uintptr_t position);
void event_mark(struct event *event);

/* The time, for the payload of a deferred event: a unique range or a mark that is already over. */
uint64_t event_timestamp(void);
void event_submit(struct event *event);

/* A push of what has been pushed there before. Any other is passed on with `given`, so that the
 * caller needs no frame. */
typedef int push_function(const struct name *domain, const void *given);
int event_push_again(const struct name *domain, const void *given, const struct name *name,
                     uintptr_t position, push_function *otherwise);
int event_push_text_again(const struct name *domain, const void *given, const char *text,
                          uintptr_t position, push_function *otherwise);

/* Around the recorder's other work, such as taking a name. False if the thread is in it already. */
bool event_aside_begin(int *saved_errno);
void event_aside_end(int saved_errno);

#endif
