/* Gets wrappers into a command, and says afterwards what they have missed. */
#ifndef RUN_PRELOAD_H
#define RUN_PRELOAD_H

#include "driver/wrappers.h"

/* Puts a shared object into the command's environment. `under_nsys` keeps it out of nsys itself.
 * Reports a failure. */
void preload(const char *directory, const char *object, bool under_nsys);

/* In the nvgen that nsys has started, this preloads what was kept out of nsys. */
void preload_held_back(void);

/* `labels` is the set of those that the trace has. */
void explain_gaps(const struct wrappers *wrappers, const struct map *labels, bool uses_cuda);

#endif
