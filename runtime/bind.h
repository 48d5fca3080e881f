/* Decides, on a site's first call, where its calls go. */
#ifndef NVGEN_BIND_H
#define NVGEN_BIND_H

#include "range.h"

/* A site's `wanted`, which unlike its state is never cleared: calls under way read it. */
enum { WANTS_RANGE = 1, WANTS_SPAN = 2, WANTS_ENDS = 4 };

struct nvgen_route {
    nvgen_fn real;
    const struct nvgen_range *range; /* null if off */
    bool traced;                     /* there is a range, or work for its expressions */
    bool described;                  /* the real function is the one that the header describes */
    bool typed;                      /* the typed wrapper fits the real function */
};

/* Binds the site if need be. For a busy thread; may change errno. */
struct nvgen_route nvgen_route(const struct nvgen_parts *parts, const void *caller);

/* The real function alone, with no lock and no call that may be wrapped. */
nvgen_fn nvgen_real(const struct nvgen_parts *parts, const void *caller);

/* From now on, sites that end spans are traced even if their own range is off. Needs the lock. */
void nvgen_spans_begin(void);

/* Shared objects are about to come: every site decides again. For a busy thread. */
void nvgen_objects_change(void);

#endif
