/* Names nvgen's Kokkos tool to a command. */
#ifndef RUN_KOKKOS_H
#define RUN_KOKKOS_H

#include "base/text.h"

/* Sets the variables that the command's Kokkos reads. */
void attach_kokkos_tool(strings command);

#endif
