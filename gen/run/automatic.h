/* `nvgen run --auto`, before and after the command. */
#ifndef RUN_AUTOMATIC_H
#define RUN_AUTOMATIC_H

#include "driver/tables.h"
#include "run/child.h"

/* Writes the tables of the libraries that the command is known to load, and sets its environment
 * up. `*uses_cuda` is set if CUDA is among the libraries. Null after an error. */
const struct tables *start_automatic(const struct survey *survey, bool *uses_cuda);

/* Says what was wrapped. The messages are those that stop_server gave. `recorded` is null unless
 * nvgen records the run. */
void end_automatic(const struct survey *survey, strings messages, const struct outcome *recorded,
                   bool quiet);

/* The texts of the messages of one kind. */
strings messages_of_kind(strings messages, char kind);

#endif
