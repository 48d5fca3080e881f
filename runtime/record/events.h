/* Counts NVTX events on the calling thread's paths. None of these changes errno. */
#ifndef NVGEN_EVENTS_H
#define NVGEN_EVENTS_H

#include "paths.h"

/* Once, before the first event. */
void events_start(void);

/* Both give the zero-based depth on this thread, or a negative number. */
int event_push(const struct event *event);
int event_pop(const struct name *domain);

uint64_t event_range_start(const struct event *event);
void event_range_end(const struct name *domain, uint64_t id);
void event_mark(const struct event *event);

/* name_intern and name_category, under the lock. */
const struct name *event_register(const char *text);
void event_name_category(const struct name *domain, uint32_t category, const char *text);

#endif
