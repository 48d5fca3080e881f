/* The core's side of nvgen_call.h. Wrappers, the thunk and guards each enter the runtime in their
 * own way, and then start a call here. */
#ifndef NVGEN_EXPRESSIONS_H
#define NVGEN_EXPRESSIONS_H

#include "core/fields.h"
#include "core/own_time.h"

/* A call's `opened`. */
enum { CALL_UNOPENED, CALL_PUSHED, CALL_WITHOUT_FRAME };

/* What was abandoned at that position must have ended. Either range may be null.
 *
 * nvgen_open and nvgen_finish will leave the runtime. A way in that has more to do after them sets
 * the call's `stays_busy` to the thread's `busy`. */
static inline void nvgen_call_start(struct nvgen_call *call, struct nvgen_thread *thread,
                                    const struct nvgen_range *range, const struct nvgen_range *span,
                                    uintptr_t position)
{
    call->nvgen_range = range;
    call->nvgen_span = span;
    call->thread = thread;
    call->position = (void *)position;
    call->claims = 0;
    call->stays_busy = 0;
    call->opened = CALL_UNOPENED;
    thread->stopwatch = NULL;
}

/* Pushes the call's frame with no fields, unless it has been pushed. */
void nvgen_call_open(struct nvgen_call *call);

/* Whether there is anything to do after the call. */
static inline bool nvgen_call_pending(const struct nvgen_call *call)
{
    return call->claims || call->nvgen_span;
}

#endif
