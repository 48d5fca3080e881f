/* From the command line to a plan: the steps that gen, build, list and run share. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "driver/options.h"
#include "driver/planned.h"

/* One for each library. Ends the program on any error. */
jobs prepare_jobs(option_sets libraries);

/* The same, but it goes on after errors in annotations. */
jobs plan_jobs(option_sets libraries);

/* Ends the program if one of them has nothing to wrap. */
void require_wrappers(jobs list);

const char *output_directory(const struct job_options *options);

struct written {
    strings inputs, outputs;
};

/* Writes all their output, or ends the program and writes none; but overlays one by one. */
struct written write_jobs(jobs list, const char *directory);

#endif
