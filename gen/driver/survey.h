/* What `run --auto` and `list --used-by` know before anything runs. */
#ifndef DRIVER_SURVEY_H
#define DRIVER_SURVEY_H

#include "driver/options.h"

/* A library whose wrappers the user has asked for beside --auto. */
struct named_library {
    const char *name;
    strings wrapped, skipped; /* symbols */
};

/* All that the tables depend on besides their libraries. Its hash is their key. Most tables have no
 * watches, so the rules and nvgen itself are here by their contents. */
struct auto_request {
    strings flags, library_directories;
    const char *working_directory; /* null if those mean the same in all */
    bool will_run;                 /* so wrappers are compiled */
    bool in_conda;
    strings rules_paths, rules_texts;
    strings whole; /* the names of the libraries that are wrapped whole */
    LIST(struct named_library) named;
    uint64_t nvgen;
};

struct survey {
    struct auto_request request;
    rules_files rules;       /* the user's that name no header */
    option_sets own;         /* the libraries that get wrappers of their own */
    LIST(strings) processes; /* each program, or library that is loaded later, and what it loads */
    strings files;           /* all of these */
    strings later;           /* the paths of the libraries that are wrapped whole */
    strings obstacles;       /* a sentence for each program that is out of reach */
};

/* Null after an error. The caller builds the wrappers of `own`, and adds them to `named`. */
struct survey *survey_command(option_sets libraries, strings command);

/* By the library's name, since a process may load another copy than the one that was found. */
bool is_whole(const struct survey *survey, const char *path);

/* Why a library is left out, unless it is wrapped whole. */
enum exclusion { NOT_EXCLUDED, EXCLUDED_AS_RUNTIME, EXCLUDED_AS_ALLOCATOR };
enum exclusion exclusion_of(const char *library);

#endif
