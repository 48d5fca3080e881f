/* Lets the Kokkos back end end its tool while MPI still works, as a Kokkos program does. */
#ifndef NVGEN_KOKKOS_MPI_H
#define NVGEN_KOKKOS_MPI_H

#include <stdbool.h>

enum nvgen_mpi_state {
    NVGEN_MPI_IDLE,    /* the process has no MPI, or nothing has been arranged with it yet */
    NVGEN_MPI_WATCHED, /* MPI_Finalize will call the function */
    NVGEN_MPI_MISSED   /* MPI has ended without calling it */
};

/* Looks for MPI among the process's libraries, with dlsym. */
void nvgen_mpi_find(void);

bool nvgen_mpi_has_ended(void);

/* If MPI is running, has MPI_Finalize begin by calling `at_end`. */
enum nvgen_mpi_state nvgen_mpi_watch(void (*at_end)(void));

#endif
