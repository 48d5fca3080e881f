/* Keeps what a run has made, for later runs with the same request. */
#ifndef HOST_CACHE_H
#define HOST_CACHE_H

#include "base/shape.h"
#include "host/watches.h"

/* The directory for a key, with these compilers and search paths, in any working directory. It may
 * not exist yet. Null if the user has no place for a cache. */
const char *cache_directory(uint64_t key);

/* Makes the directory, which may be null. False after an error. */
bool require_cache(const char *directory);

/* Waits for other runs that are building there, until they call release_lock. False if the
 * directory is null or cannot be written. */
bool lock_cache(const char *directory);

/* An entry is a file with one struct, whose first member is its `struct watches`. It is recalled
 * only by the same build of nvgen, under the same seal, while its watches see no change; or else
 * the result is null. A failure to store one only costs that work again. */
void store_entry(const char *path, uint64_t seal, const struct shape *shape, const void *entry);
void *recall_entry(const char *path, uint64_t seal);

/* The same for the entry that describes the files of a directory in the cache. Storing fills its
 * watches, with the compilers among them. */
void store_record(const char *directory, const struct shape *shape, void *record,
                  struct dependencies seen);
void *recall_record(const char *directory);

/* Call this before reading any input. A record is not stored if one has changed since. */
void note_start_of_work(void);

/* Differs between builds of nvgen, and is the same for copies of one on several hosts. */
uint64_t stamp_of_nvgen(void);

/* A link to an absolute path, whose own path needs no quoting in Make or a shell; or null. */
const char *plain_link_to(const char *directory);

#endif
