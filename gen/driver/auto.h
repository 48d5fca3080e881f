/* `run --auto`: finds the libraries that a command calls into, and plans their wrappers. */
#ifndef DRIVER_AUTO_H
#define DRIVER_AUTO_H

#include "driver/job.h"
#include "toolchain/references.h"

/* What takes little time, and decides all the rest. */
struct survey {
    struct job_options common; /* flags, and the user's rules that name no header */
    LIST(loaded_objects)
    processes;            /* each program, or library that is loaded later, with its own */
    strings later;        /* the libraries that are wrapped whole */
    strings of_launchers; /* what those load */
    strings files;        /* all of these */
    strings obstacles;    /* a sentence for each program that is out of reach */
    strings skipped;      /* symbols that the user's other libraries skip */
    bool has_additions;   /* from -l, --library or --used-by */
};

/* Takes out of `libraries` those that only say what is loaded later, or give rules to all. */
struct survey survey_command(option_sets *libraries, strings command);

struct found {
    jobs list;      /* those that the program itself calls come first */
    strings notes;  /* why a library is left out, or does not get its shipped rules */
    strings inputs; /* beyond the jobs' own */
};

struct found plan_found(const struct survey *survey, bool with_shipped_rules);

/* Gives the names of the shared objects in `objects`. The libraries with no header share one. */
struct written write_found(struct found found, const char *directory, strings *objects);

/* "12 functions of z, pcre2-8"; null if none is wrapped. */
const char *summary_of_found(struct found found);

#endif
