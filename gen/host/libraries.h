/* Finds libraries where the linker would, and in the CUDA Toolkit. */
#ifndef HOST_LIBRARIES_H
#define HOST_LIBRARIES_H

#include "base/text.h"

/* `name` is what follows -l. Null if there is no such library. */
const char *find_library(const char *name, strings directories);

/* The same, but it reports a failure. With `may_lack_link`, the highest libNAME.so.N serves where
 * there is no link for compilers. */
const char *require_library(const char *name, strings directories, bool may_lack_link);

#endif
