/* The wrappers of `nvgen run`. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

#include "base/json.h"
#include "cli/options.h"
#include "report/profile.h"
#include "toolchain/cache.h"

/* Builds them or finds them in the cache, and puts them into the environment. Gives an object for
 * each library. */
json_t *add_wrappers(const struct options *options);

/* After the run, for one of those. */
void explain_gaps(const json_t *wrappers, const struct profile *profile);

/* The record of a cache's entry. Of all the runs that lack it, one builds it. */
typedef json_t *build_function(const void *data, struct cache cache);
json_t *load_or_build(struct cache *cache, build_function *build, const void *data);

/* Puts a shared object into the command's environment. */
void preload(const struct options *options, const char *directory, const char *object);

/* The wrappers that are there already, as an outer nvgen run leaves them. */
strings preloaded_wrappers(void);

/* To a list with colons, in the environment. */
void add_to_variable(const char *name, const char *value, bool in_front);

#endif
