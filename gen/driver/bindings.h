/* The Fortran bindings of MPI, which `--auto` would otherwise show around each of MPI's ranges. */
#ifndef DRIVER_BINDINGS_H
#define DRIVER_BINDINGS_H

#include "base/map.h"

/* The set of the library's symbols that only pass a Fortran call on to another library. */
struct map find_mpi_bindings(const char *library);

#endif
