/* Tells an expression which library and symbol its call goes to. */
#ifndef NVGEN_CALLEE_H
#define NVGEN_CALLEE_H

#include "nvgen_wrap.h"

#include <stdbool.h>

/* As nvgen_callee_is, for a site that is bound. A site has one function, and keeps its answers. The
 * redirect may be null. */
bool nvgen_callee_matches(struct nvgen_site *site, const struct nvgen_redirect *redirect,
                          const char *symbol, const char *const *globs);

#endif
