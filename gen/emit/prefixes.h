/* The paths in the debug information of the wrappers that nvgen compiles. */
#ifndef EMIT_PREFIXES_H
#define EMIT_PREFIXES_H

#include "base/text.h"

/* The flags that follow the build's `flags`, for a source that is compiled in `stage` and then
 * moved to `output`. Both paths are absolute. */
strings debug_path_flags(strings flags, const char *stage, const char *output);

#endif
