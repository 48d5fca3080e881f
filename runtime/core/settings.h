/* The process's level, filter and depth. */
#ifndef NVGEN_SETTINGS_H
#define NVGEN_SETTINGS_H

#include <stdbool.h>

/* The most scoped ranges that a thread may have open; 0 until the variables are read. */
extern unsigned nvgen_depth_limit;

/* Needs the lock. The first call reads all the variables. */
int nvgen_settings_level(void);

/* Whether the filter lets a label through, once the level has been asked for. */
bool nvgen_settings_filter(const char *label);

/* True if that changed the level. */
bool nvgen_settings_set_level(int level);

#endif
