/* What the runtime is told about a site, in generated wrappers and in tables alike. */
#ifndef EMIT_ABOUT_H
#define EMIT_ABOUT_H

#include "include/nvgen_wrap.h"
#include "plan/site.h"

struct nvgen_about about_of(const struct plan *plan, const struct site *site,
                            const struct entry *entry);

#endif
