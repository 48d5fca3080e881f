/* An overlay's sites, as the runtime remembers them. */
#ifndef NVGEN_GUARD_INTERNAL_H
#define NVGEN_GUARD_INTERNAL_H

#define NVGEN_GUARD_WARNINGS
#include "nvgen_guard.h"
#include "thread.h"

/* Never freed, and holds nothing of the object that the site is in, which may be unloaded. */
struct nvgen_guarded {
    uint64_t key;
    struct nvgen_guarded *next;
    const struct nvgen_range *range, *span; /* null if filtered out */
    const struct nvgen_range *scoped;       /* the range, if it is of that kind */
    int level;
    bool span_is_memory;
    struct nvgen_shape *shapes; /* guard_call.c's */
};

/* For busy threads. Null with no tool, or no memory. `on` is whether the level lets it through. */
struct nvgen_guarded *nvgen_guarded_for(const char *site, bool *on);

/* Where the site's fields start. */
const char *nvgen_guard_fields(const char *site);

/* The requests from NVGEN_ASK_BEFORE on. */
uint64_t nvgen_guard_request(const struct nvgen_request *request, uintptr_t stack, uintptr_t place);

#endif
