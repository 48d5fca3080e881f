/* Tells an expression which library and symbol its call goes to. */
#ifndef NVGEN_CALLEE_H
#define NVGEN_CALLEE_H

#include "nvgen_wrap.h"

#include <stdbool.h>

/* As nvgen_callee_is. Each thread keeps its answers until an object comes or goes. */
bool nvgen_callee_matches(nvgen_fn real, const char *symbol, const char *const *globs);

#endif
