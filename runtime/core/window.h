/* NVGEN_WINDOW in the runtime: tells a tool such as nsys when the window opens and closes. */
#ifndef NVGEN_CORE_WINDOW_H
#define NVGEN_CORE_WINDOW_H

#include "core/stack.h"

/* For a new site. True if its label is the window's, whose calls must all reach the tool, so it
 * must not be throttled. Needs the lock. */
bool nvgen_window_watch(struct nvgen_range *range);

#endif
