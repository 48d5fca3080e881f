/* What the names of GPU kernels tell, and how to shorten them. */
#ifndef REPORT_READ_KERNEL_NAMES_H
#define REPORT_READ_KERNEL_NAMES_H

#include "base/map.h"

/* Gives a map from each name to an interned short name, which no different name has. A name may be
 * given several times. To compare two runs, give the names of both. */
struct map short_kernel_names(strings names);

bool is_nccl_kernel(const char *name);

#endif
