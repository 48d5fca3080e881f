/* `nvgen run --auto`, before and after the command. */
#ifndef CLI_AUTOMATIC_H
#define CLI_AUTOMATIC_H

#include "cli/options.h"
#include "driver/tables.h"

#include <jansson.h>

/* Writes the tables of the libraries that the command is known to load, and sets its environment
 * up. `given` is what build_named gave. `*uses_cuda` is set if CUDA is among the libraries. */
struct tables *start_automatic(struct survey *survey, const json_t *given, bool *uses_cuda);

/* Says what was wrapped. The messages are those that stop_server gave. `wall_ns` is 0 unless
 * nvgen records the run. */
void end_automatic(const struct options *options, const struct survey *survey, strings messages,
                   uint64_t wall_ns);

/* The texts of the messages of one kind. */
strings messages_of_kind(strings messages, char kind);

#endif
