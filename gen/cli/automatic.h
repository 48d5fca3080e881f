/* The wrappers of `nvgen run --auto`. */
#ifndef CLI_AUTOMATIC_H
#define CLI_AUTOMATIC_H

#include "cli/options.h"
#include "driver/auto.h"

#include <jansson.h>

/* As add_wrappers does, and after it: `given` is what that gave. Says what it wrapped. Whatever
 * fails, the command can still run. True if CUDA is among the libraries. */
bool add_found_wrappers(const struct options *options, struct survey survey, const json_t *given);

#endif
