/* When it is safe to load the tool, and the runtime's constructor. */
#ifndef NVGEN_STARTUP_H
#define NVGEN_STARTUP_H

#include <stdbool.h>

/* nvgen_with_lock, for work that may load the tool. False too where the process is not ready. */
bool nvgen_first_call(void (*work)(void *data), void *data);

#endif
