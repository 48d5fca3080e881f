/* Decides, on a site's first call, where its calls go. */
#ifndef NVGEN_BIND_H
#define NVGEN_BIND_H

#include "range.h"

struct nvgen_route {
    nvgen_fn real;
    const struct nvgen_range *range; /* null if off */
    bool typed;                      /* the typed wrapper fits the real function */
};

/* Binds the site if need be. For a busy thread; may change errno. */
struct nvgen_route nvgen_route(const struct nvgen_parts *parts, const void *caller);

/* The real function alone, with no lock and no call that may be wrapped. */
nvgen_fn nvgen_real(const struct nvgen_parts *parts, const void *caller);

/* Shared objects are about to come: every site decides again. For a busy thread. */
void nvgen_objects_change(void);

#endif
