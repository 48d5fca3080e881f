/* Runs the user's command with its wrappers, and records it. */
#ifndef RUN_COMMAND_H
#define RUN_COMMAND_H

#include "driver/survey.h"
#include "driver/wrappers.h"
#include "run/directory.h"

struct run_options {
    strings program;
    option_sets libraries;
    const char *trace;
    const char *window; /* a valid LABEL:FIRST-LAST, or null */
    bool automatic, quiet, timeline, throttle, show, kokkos, gpu;
};

struct run_result {
    struct outcome outcome;      /* its status is nvgen's own if the command was not started */
    const char *trace;           /* null if there is none to report on */
    wrappers_list wrappers;      /* of the libraries that the user has named */
    const struct survey *survey; /* null without --auto */
    strings unreached;           /* a line for each function that some calls do not reach */
    const char *unreached_file;  /* which lists those, or null */
};

/* With nothing to record or serve, nvgen becomes the command, and this does not return. */
struct run_result run_wrapped(const struct run_options *options);

#endif
