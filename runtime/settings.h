/* The process's level, filter and depth. */
#ifndef NVGEN_SETTINGS_H
#define NVGEN_SETTINGS_H

#include <stdbool.h>

/* The most scoped ranges that a thread may have open. Final once a range is on. */
extern unsigned nvgen_depth_limit;

/* Whether the level and the filter let a range through. Needs the lock. */
bool nvgen_settings_allow(int level, const char *label);

/* True if that changed the level. */
bool nvgen_settings_set_level(int level);

#endif
