/* The functions through which Kokkos, ROCTx and NVTX report to a tool. None of them gets a range.
 */
#ifndef PLAN_PROFILING_H
#define PLAN_PROFILING_H

#include "parse/unit.h"

/* The reason for `nvgen list` if the function is one of them, or null. */
const struct reason *profiling_obstacle(const struct function *function);

#endif
