/* nvgen gen and nvgen build. */
#include "cli/commands.h"
#include "driver/job.h"
#include "emit/manifest.h"

#include <stdio.h>

static void print_summary(const struct job *job)
{
    printf("%s in %s", plan_summary(job->plan), printable(job->output.directory));
    if (job->plan->missed)
        printf("; %zu selected but skipped, and 'nvgen list' says why", job->plan->missed);
    size_t inactive = 0;
    each (annotation, job->plan->unit->annotations)
        inactive += is_inactive(*annotation);
    if (inactive)
        printf("; %s in inactive #if branches", counted(inactive, "annotation"));
    putchar('\n');
}

int command_gen(const struct options *options)
{
    jobs list = prepare_jobs(&options->job);
    write_jobs(list, list.items[0].output.directory);
    if (options->quiet)
        return 0;
    each (job, list)
        print_summary(job);
    puts(mode_misses(options->job.mode));
    return 0;
}
