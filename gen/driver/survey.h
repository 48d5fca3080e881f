/* What `run --auto` and `list --used-by` know before anything runs. */
#ifndef DRIVER_SURVEY_H
#define DRIVER_SURVEY_H

#include "driver/options.h"

/* A library whose wrappers the user has asked for beside --auto. */
struct named_library {
    const char *name;
    strings wrapped, skipped; /* symbols */
};

struct survey {
    struct job_options common; /* flags, and the user's rules that name no header */
    LIST(strings) processes; /* each program, or library that is loaded later, and what it loads */
    strings files;           /* all of these */
    strings later, whole;    /* the paths and the names of the libraries that are wrapped whole */
    strings obstacles;       /* a sentence for each program that is out of reach */
    LIST(struct named_library) named;
};

/* Takes out of `libraries` those that only say what is wrapped whole, or give rules to all. */
struct survey survey_command(option_sets *libraries, strings command);

/* By the library's name, since a process may load another copy than the one that was found. */
bool is_whole(const struct survey *survey, const char *path);

/* Why a library is left out, unless it is wrapped whole. */
enum exclusion { NOT_EXCLUDED, EXCLUDED_AS_RUNTIME, EXCLUDED_AS_ALLOCATOR };
enum exclusion exclusion_of(const char *library);

#endif
