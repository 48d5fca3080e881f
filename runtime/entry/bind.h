/* Decides, on a wrapper's first call, where its calls go. */
#ifndef NVGEN_BIND_H
#define NVGEN_BIND_H

#include "core/expressions.h"
#include "entry/site_state.h"

struct nvgen_route {
    nvgen_fn real;
    const struct nvgen_range *range; /* null if off */
    unsigned state;
};

/* Binds the site if need be. For a lazy slot, the parts become those of the function behind it. */
struct nvgen_route nvgen_route(struct nvgen_parts *parts);

/* The real function alone, without the runtime's lock or a call that may be wrapped. */
nvgen_fn nvgen_real(const struct nvgen_parts *parts);

/* Gives the typed wrapper, to which the call at that position goes on. It will call `real`. */
nvgen_fn nvgen_hand_over(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                         nvgen_fn real, uintptr_t position);

/* A function with NVGEN_ROLE_LOADER is about to be called with those arguments. */
void nvgen_before_loader(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                         uintptr_t *arguments);

/* An entry's stub gives the thunk its parts as offsets. The first leads to the site. */
static inline struct nvgen_site *nvgen_site_of(const int32_t *offsets)
{
    return (struct nvgen_site *)((uintptr_t)offsets + (uintptr_t)(intptr_t)*offsets);
}

void nvgen_parts_read(struct nvgen_parts *parts, const int32_t *offsets);

static inline void nvgen_site_start_call(struct nvgen_call *call, struct nvgen_thread *thread,
                                         const struct nvgen_site *site, struct nvgen_extras *extras,
                                         uintptr_t position)
{
    unsigned wanted = LOAD(site->wanted);
    call->extras = extras;
    nvgen_call_start(call, thread, wanted & WANTS_RANGE ? LOAD(site->range) : NULL,
                     wanted & WANTS_SPAN ? LOAD(site->span) : NULL, position);
    nvgen_expressions_begin(thread, extras);
}

#endif
