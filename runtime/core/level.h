/* Which levels the tool gets, and whether that has hidden a range. */
#ifndef NVGEN_LEVEL_H
#define NVGEN_LEVEL_H

#include <stdbool.h>

/* The highest level that is on, after reading it and looking for a tool if nobody has yet. */
int nvgen_decided_threshold(void);

/* For a range that is about to begin: whether it is on. One that is not counts as hidden. */
bool nvgen_level_is_on(int level);

/* nvgen_decided_threshold, for a range by hand that asks on every call. Its level may be 0. */
int nvgen_threshold_for(int level);

/* These need the lock. The first is for after a change of level. */
void nvgen_threshold_update(void);
void nvgen_note_hidden(void);

#endif
