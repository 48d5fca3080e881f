/* What nvgen itself costs the process: each call, and the work that comes only now and then. */
#ifndef NVGEN_COSTS_H
#define NVGEN_COSTS_H

#include "core/recorder.h"
#include "paths.h"

/* As in struct nvgen_services. */
void costs_spend(uint64_t ns, bool on_opening);
void costs_measure(enum nvgen_way way, nvgen_rehearse_fn *rehearse);
void costs_set_way(void *domain, void *label, enum nvgen_way way);

/* Measures NVTX by hand, once the recorder has started. */
void costs_start(void);

/* The ticks that a recorded call on that path costs; at least 1. */
uint64_t costs_of_call(const struct path *path);

/* The part of that inside its range, which is about one read of the clock. */
uint64_t costs_inside(const struct path *path);

/* The ticks that so many calls cost there if they are only counted. */
uint64_t costs_of_counting(const struct path *path, uint64_t calls);

/* Before each new node: puts the costs so far into the file. Needs the file's lock. */
void costs_write(void);

/* The record of what a path has besides its node, which is made at the first need; or null. It may
 * take the file's lock. */
struct trace_extra *costs_extra_of(struct paths *paths, struct path *path);

/* The recorder has worked inside that path since then. */
void costs_note_work(struct paths *paths, struct path *path, uint64_t since_ticks);

/* A call begins on that path, which has the window's label. */
void costs_note_window_call(struct paths *paths, struct path *path);

/* In the child of a fork. */
void costs_forget(void);

#endif
