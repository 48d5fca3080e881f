#include "toolchain/launcher.h"

#include "base/files.h"

#include <stdlib.h>

/* Slurm comes last: its variables are also set around a launcher that runs inside an allocation. */
struct launch read_launch(void)
{
    static const struct {
        const char *rank, *size;
    } launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                     {"PMI_RANK", "PMI_SIZE"},
                     {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    struct launch launch = {0, 1, NULL};
    for (size_t i = 0; i < COUNT(launchers) && launch.size == 1; i++) {
        const char *rank = variable(launchers[i].rank), *size = variable(launchers[i].size);
        if (rank && size && strtol(size, NULL, 10) > 1)
            launch = (struct launch){strtol(rank, NULL, 10), strtol(size, NULL, 10), NULL};
    }
    if (launch.size > 1 && variable("PMIX_NAMESPACE"))
        launch.job = variable("PMIX_NAMESPACE");
    else if (launch.size > 1 && variable("SLURM_JOB_ID") && variable("SLURM_STEP_ID"))
        launch.job = format("%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    return launch;
}
