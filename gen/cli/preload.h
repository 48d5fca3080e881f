/* The wrappers of `nvgen run`. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

#include "base/json.h"
#include "cli/options.h"
#include "report/read/profile.h"

/* Builds them or finds them in the cache. Gives an object for each library. Under --auto, rules
 * that cannot be used are dropped with a note, since their library can go by its symbols. */
json_t *build_named(const struct options *options);

/* Puts those, and --auto's own object, into the command's environment. */
void preload_all(const struct options *options, const json_t *libraries);

/* After the run, for one of those. */
void explain_gaps(const json_t *wrappers, const struct profile *profile);

/* To a list with colons, in the environment. */
void add_to_variable(const char *name, const char *value, bool in_front);

#endif
