/* Decides, on a wrapper's first call, where its calls go. */
#ifndef NVGEN_BIND_H
#define NVGEN_BIND_H

#include "core/counting.h"
#include "core/expressions.h"

/* A site's `state`. THUNK_ONLY: the thunk has nothing to do but the push and the pop. HANDED: the
 * typed wrapper calls another function of that name, unless the thunk tells it this one. FLEETING:
 * the real function may be unloaded unnoticed, so each call looks for it. COUNTED: the recorder
 * throttles it, so the thunk first looks for a pass. */
enum { BOUND = 1, ON = 2, TYPED = 4, HANDED = 8, DESCRIBED = 16, THUNK_ONLY = 32, FLEETING = 64 };
enum { COUNTED = SITE_IS_COUNTED };

/* Its `wanted`, which unlike its state is never cleared: calls under way read it. */
enum { WANTS_RANGE = 1, WANTS_SPAN = 2, WANTS_ENDS = 4 };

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
