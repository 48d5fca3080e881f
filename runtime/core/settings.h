/* The process's level, filter, depth, throttling and NVGEN_SHOW. */
#ifndef NVGEN_SETTINGS_H
#define NVGEN_SETTINGS_H

#include "core/recorder.h"

/* The most scoped ranges that a thread may have open; 0 until the variables are read. */
extern unsigned nvgen_depth_limit;

/* Only the recorder can throttle by cost. Under other tools the calls and the mean time apply. */
extern struct nvgen_throttle nvgen_throttle;

/* Whether the fields of payloads go into names too. */
extern bool nvgen_shows_args;

/* Needs the lock. The first call reads all the variables. */
int nvgen_settings_level(void);

/* Whether the filter lets a label through, once the level has been asked for. */
bool nvgen_settings_filter(const char *label);

/* True if that changed the level. */
bool nvgen_settings_set_level(int level);

#endif
