/* Matches a library's header to the library that a command loads, which may be another major
 * version, or another MPI. */
#ifndef DRIVER_ABI_H
#define DRIVER_ABI_H

#include "driver/request.h"
#include "driver/unresolved.h"

/* Turns one library's options to the package, the header and the file of what the command loads. */
struct abi follow_linked(struct unresolved *set);

#endif
