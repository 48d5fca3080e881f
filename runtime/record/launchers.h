/* The variables by which launchers of parallel jobs tell a process its rank. `nvgen run` and the
 * recorder must agree on that, so both read them here. */
#ifndef NVGEN_LAUNCHERS_H
#define NVGEN_LAUNCHERS_H

#include <limits.h>
#include <stdlib.h>

struct launcher {
    const char *rank;
    const char *size;       /* null if it tells a job's size only through its library */
    const char *job, *step; /* together they identify one launch */
};

/* A launcher comes before those that it may run under, since it passes their variables on. */
static const struct launcher launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID", NULL},                       /* torchrun */
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, NULL},              /* Open MPI */
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", NULL},         /* MVAPICH */
    {"PMI_RANK", "PMI_SIZE", NULL, NULL},                                      /* MPICH */
    {"PMIX_RANK", NULL, "PMIX_NAMESPACE", NULL},                               /* PMIx */
    {"PALS_RANKID", NULL, "PALS_APID", NULL},                                  /* PALS */
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL},                  /* Flux */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"}, /* Slurm */
    {NULL, NULL, NULL, NULL}};

struct rank {
    const struct launcher *launcher; /* null if there is none */
    int number;                      /* or -1 */
    int size;                        /* 0 if it is unknown */
};

/* -1 unless the variable holds a number. */
static inline int launcher_number(const char *name)
{
    const char *text = name ? getenv(name) : NULL;
    char *end = NULL;
    long number = text && *text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < INT_MAX && !*end ? (int)number : -1;
}

static inline struct rank rank_under(const struct launcher *launcher)
{
    int number = launcher_number(launcher->rank), size = launcher_number(launcher->size);
    /* torchrun's names are so plain that others use them too. */
    if (number < 0 || (size >= 0 && number >= size) ||
        (launcher == launchers && !getenv(launcher->job)))
        return (struct rank){NULL, -1, 0};
    return (struct rank){launcher, number, size > 0 ? size : 0};
}

/* That of the innermost job that may have several ranks. A launcher that gives no size takes it
 * from one that gives the same rank, as PMIx does from Slurm. */
static inline struct rank find_rank(void)
{
    struct rank alone = {NULL, -1, 0};
    for (const struct launcher *launcher = launchers; launcher->rank; launcher++) {
        struct rank rank = rank_under(launcher);
        if (!rank.launcher)
            continue;
        for (const struct launcher *other = launchers; other->rank && !rank.size; other++)
            if (rank_under(other).number == rank.number)
                rank.size = rank_under(other).size;
        if (rank.size != 1)
            return rank;
        alone = rank;
    }
    return alone;
}

#endif
