/* Heat spreads along a rod that is cut into one piece for each rank. Rank 2 has drawn a piece that
 * is four times as long, so the others wait for it. */
// nvgen: file name=Heat
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 200000, SWEEPS = 20, STEPS = 10, SLOW_RANK = 2 };

// nvgen: begin=cells(cells) bytes=count*sizeof(double)
static void heat_adopt(double *cells, long count)
{
    for (long i = 0; i < count; i++)
        cells[i] = (double)(i % 100);
}

// nvgen: end=cells(cells)
static void heat_release(double *cells)
{
    free(cells);
}

// nvgen: scoped
static void heat_smooth(double *cells, long count)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (long i = 1; i + 1 < count; i++)
            cells[i] = (cells[i - 1] + 2 * cells[i] + cells[i + 1]) / 4;
}

// nvgen: scoped
static double heat_step(double *cells, long count)
{
    heat_smooth(cells, count);

    // nvgen: phase measure
    double own = 0, all = 0;
    for (long i = 0; i < count; i++)
        own += cells[i];

    // nvgen: phase exchange
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

// nvgen: scoped
static double heat_solve(long count)
{
    double *cells = malloc((size_t)count * sizeof *cells), heat = 0;
    if (!cells)
        abort();
    heat_adopt(cells, count);
    for (int step = 0; step < STEPS; step++)
        heat = heat_step(cells, count);
    heat_release(cells);
    return heat;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double heat = heat_solve(rank == SLOW_RANK ? 4 * CELLS : CELLS);
    if (rank == 0)
        printf("heat %.4g\n", heat);
    return MPI_Finalize();
}
