/* From the command line to a plan: the steps that gen, build, list and run share. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/options.h"
#include "emit/output.h"

struct job {
    const struct plan *plan;
    strings roots; /* real paths */
    struct output_request output;
    bool uses_cuda;
};

/* Ends the program if the sources cannot be read. Errors in the plan are only reported. */
struct job prepare_job(const struct options *options);

/* Ends the program if there were errors, or there is nothing to wrap. */
void require_sound_plan(const struct job *job);

#endif
