/* What a parse has seen of the file system, and whether it would still see that. Any number of
 * threads may be in these functions. */
#ifndef HOST_WATCHES_H
#define HOST_WATCHES_H

#include "base/text.h"

#include <time.h>

struct watch {
    const char *path;
    uint64_t stamp, digest;
};

struct watches {
    LIST(struct watch) list;
    strings entries; /* the names that count in a directory: the parts of the headers' names */
};

/* The time to take before a parse, on the clock that stamps files. */
struct timespec file_time_now(void);

/* Watches the files, and the places where those names lead from each of the directories. False if
 * one has changed since the parse began, which may then have seen either state. */
bool make_watches(struct watches *watches, strings files, strings directories, strings names,
                  struct timespec began);

bool are_unchanged(const struct watches *watches);

/* Differs once the file is replaced or written. */
uint64_t stamp_of_file(const char *path);

#endif
