/* Notices a library of another ABI than the one that the wrappers' header describes. */
#ifndef NVGEN_ABI_H
#define NVGEN_ABI_H

#include "nvgen_wrap.h"

#include <stdbool.h>

/* Whether such a library defines the symbol, be it behind another definition: that may be a tool's,
 * which passes the call on. Says so once. Needs the lock. */
bool nvgen_has_other_abi(const struct nvgen_parts *parts, const char *symbol);

#endif
