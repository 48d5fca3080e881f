/* nvgen list. */
#include "cli/commands.h"
#include "driver/job.h"
#include "emit/manifest.h"

#include <stdio.h>

/* A plan that wraps nothing is listed too: the reasons are the way out. */
int command_list(const struct options *options)
{
    jobs list = prepare_jobs(options->libraries);
    each (job, list)
        fputs(text_of(options->json ? emit_manifest(job->plan) : emit_listing(job->plan)), stdout);
    require_wrappers(list);
    return 0;
}
