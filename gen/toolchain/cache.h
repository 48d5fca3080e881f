/* Where `nvgen run` keeps built wrappers, and whether they are still good. */
#ifndef TOOLCHAIN_CACHE_H
#define TOOLCHAIN_CACHE_H

#include "base/json.h"

struct cache {
    const char *directory;
    int lock;
};

/* The entry for these arguments in this environment, locked against other runs. */
struct cache cache_open(strings arguments);
void cache_close(struct cache cache);

/* What was stored, or null if there is nothing or one of its inputs has changed. */
json_t *cache_load(struct cache cache);
void cache_store(struct cache cache, json_t *record, strings inputs);

#endif
