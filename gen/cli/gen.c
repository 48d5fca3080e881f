/* nvgen gen and nvgen build. */
#include "cli/commands.h"
#include "cli/job.h"
#include "emit/manifest.h"

#include <stdio.h>

int command_gen(const struct options *options)
{
    struct job job = prepare_job(options);
    require_sound_plan(&job);
    write_output(job.plan, &job.output);
    if (options->quiet)
        return 0;
    printf("%s in %s", plan_summary(job.plan), printable(job.output.directory));
    if (job.plan->missed)
        printf("; %zu selected but skipped, and 'nvgen list' says why", job.plan->missed);
    size_t inactive = 0;
    each (annotation, job.plan->unit->annotations)
        inactive += is_inactive(*annotation);
    if (inactive)
        printf("; %s in inactive #if branches", counted(inactive, "annotation"));
    printf("\n%s\n", mode_misses(options->mode));
    return 0;
}
