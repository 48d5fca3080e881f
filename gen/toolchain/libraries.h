/* Finds libraries where the linker would, and in the CUDA Toolkit. */
#ifndef TOOLCHAIN_LIBRARIES_H
#define TOOLCHAIN_LIBRARIES_H

#include "base/text.h"

/* `name` is what follows -l. Null if there is no such library. */
const char *find_library(const char *name, strings directories);

#endif
