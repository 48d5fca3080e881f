#include "run/launcher.h"

#include "base/files.h"
#include "record/launchers.h"

/* The launcher's own id, or that of one around it. torchrun's default id is "none". */
static const char *find_job(const struct launcher *launcher)
{
    for (; launcher->rank; launcher++) {
        const char *job = launcher->job ? variable(launcher->job) : NULL;
        if (job && !equal(job, "none") && (!launcher->step || variable(launcher->step)))
            return launcher->step ? format("%s.%s", job, variable(launcher->step)) : job;
    }
    return NULL;
}

struct launch read_launch(void)
{
    struct rank rank = find_rank();
    /* A Slurm batch script has a rank and no size, and is no parallel job. */
    if (rank.size > 1 || (rank.launcher && !rank.size && !rank.launcher->size))
        return (struct launch){rank.number, rank.size, find_job(rank.launcher)};
    return (struct launch){0, 1, NULL};
}
