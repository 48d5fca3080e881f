/* What an earlier run made, and whether that is still good: the wrappers of `nvgen run`, and the
 * state of an overlay. */
#ifndef HOST_CACHE_H
#define HOST_CACHE_H

#include "base/json.h"

#include <time.h>

struct cache {
    const char *directory; /* null if there is none: such a cache is empty, and keeps nothing */
    const char *failure;   /* why */
    strings tools;
    json_t *record; /* good or not */
    struct timespec opened;
};

/* The entry for this key, with these compilers and search paths, in any working directory. */
struct cache cache_open(uint64_t key);

/* A further entry in that one's directory. Its owner must keep other runs out while it stores. */
struct cache cache_inside(struct cache outer, const char *name);

/* Waits for other runs that are building it, and reads what they have stored. Call it before
 * cache_store, and release_lock after. */
void cache_lock(struct cache *cache);

/* What was stored, or null if there is nothing or one of its files or directories has changed. */
json_t *cache_load(struct cache cache);
void cache_store(struct cache cache, json_t *record, strings inputs, strings outputs);

/* A link to an absolute path, whose own path needs no quoting in Make or a shell; or null. */
const char *plain_link_to(const char *directory);

#endif
