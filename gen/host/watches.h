/* What some work has seen of the file system, and whether it would still see that. This is the one
 * test of whether anything in the cache is stale. Any number of threads may be in it. */
#ifndef HOST_WATCHES_H
#define HOST_WATCHES_H

#include "base/text.h"

#include <time.h>

struct file_watch {
    const char *path;
    uint64_t stamp, digest;
    bool is_listing; /* all the headers in this directory count, whatever their names */
};

struct watches {
    LIST(struct file_watch) list;
    strings entries; /* the names that count in a directory: the parts of the headers' names */
};

/* The time to take before a parse, on the clock that stamps files. */
struct timespec file_time_now(void);

/* What a result depends on. */
struct dependencies {
    strings files;       /* that were read; a directory stands for the list of its headers */
    strings outputs;     /* that were written */
    strings directories; /* each of the names may have been looked for in each of these */
    strings names;
};

/* False if a file has changed since the work began, which may then have seen either state. */
bool make_watches(struct watches *watches, struct dependencies seen, struct timespec began);

/* A file is looked at only once, unless this is called: after a wait for another run, say. */
void forget_file_states(void);

bool are_unchanged(const struct watches *watches);

/* Differs once the file is replaced or written. */
uint64_t stamp_of_file(const char *path);

#endif
