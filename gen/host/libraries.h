/* Finds libraries where the linker would, and in the CUDA Toolkit. */
#ifndef HOST_LIBRARIES_H
#define HOST_LIBRARIES_H

#include "base/text.h"

/* `name` is what follows -l. Null if there is no such library. */
const char *find_library(const char *name, strings directories);

/* The highest libNAME.so.N, where there is no link for compilers; or null. */
const char *find_versioned_library(const char *name, strings directories);

#endif
