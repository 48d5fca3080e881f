/* Calls with expressions, as the thunk makes them. For busy threads, which stay busy. */
#ifndef NVGEN_CALL_INTERNAL_H
#define NVGEN_CALL_INTERNAL_H

#include "nvgen_call.h"
#include "thread.h"

void nvgen_call_start(struct nvgen_call *call, struct nvgen_thread *thread,
                      const struct nvgen_site *site, struct nvgen_extras *extras,
                      uintptr_t position);

/* Opens the call's frame, unless its payload has. */
void nvgen_call_open(struct nvgen_call *call);

/* Whether there is anything to do after the call. */
static inline bool nvgen_call_pending(const struct nvgen_call *call)
{
    return call->nvgen_claims || call->nvgen_span;
}

#endif
