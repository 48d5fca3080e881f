/* Finds the command's descendants that were started without the recorder in their environment.
 * Nothing of nvgen's runs in those, so they cannot say so themselves. */
#ifndef RUN_STRAYS_H
#define RUN_STRAYS_H

#include "base/map.h"

#define TOOL_VARIABLE "NVTX_INJECTION64_PATH"

/* Adds a line for each program that is not in `known` yet. */
void find_strays(long pid, struct map *known, strings *found);

#endif
