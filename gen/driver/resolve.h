/* Turns options into requests, once for each command. */
#ifndef DRIVER_RESOLVE_H
#define DRIVER_RESOLVE_H

#include "driver/request.h"
#include "driver/unresolved.h"

/* Adds one request for each library. `command` is that of `nvgen run`, and is empty for the other
 * commands. False after an error. */
bool resolve_options(option_sets given, strings command, requests *list);

/* For a library that has been split already. Null after an error. */
const struct resolved *resolve_library(struct unresolved library);

/* The key under which the cache keeps what was made for these. */
uint64_t key_of_requests(requests list);

#endif
