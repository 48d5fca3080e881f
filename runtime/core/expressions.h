/* The one protocol for expressions is nvgen_call.h's. Wrappers, the thunk and guards each start a
 * call here, and the thread stays busy until nvgen_resume. */
#ifndef NVGEN_EXPRESSIONS_H
#define NVGEN_EXPRESSIONS_H

#include "core/fields.h"
#include "core/stack.h"
#include "core/tool.h"

/* A call's `opened`. */
enum { CALL_UNOPENED, CALL_PUSHED, CALL_WITHOUT_FRAME };

/* What was abandoned at that position must have ended. Either range may be null. */
static inline void nvgen_call_start(struct nvgen_call *call, struct nvgen_thread *thread,
                                    const struct nvgen_range *range, const struct nvgen_range *span,
                                    uintptr_t position)
{
    call->nvgen_range = range;
    call->nvgen_span = span;
    call->nvgen_claims = 0;
    call->position = (void *)position;
    call->opened = CALL_UNOPENED;
    call->thread = thread;
}

static inline void nvgen_call_push(struct nvgen_call *call, const struct nvgen_range *range,
                                   const struct nvgen_event *event)
{
    struct nvgen_thread *thread = call->thread;
    uintptr_t position = (uintptr_t)call->position;
    if (UNLIKELY(!nvgen_can_push(thread, position)) &&
        !(range = nvgen_make_room_slowly(thread, range, position))) {
        call->opened = CALL_WITHOUT_FRAME;
        return;
    }
    call->opened = CALL_PUSHED;
    nvgen_push(thread, range, event, (uintptr_t)call->position);
}

/* Pushes the call's frame, unless that has been done. */
void nvgen_call_open(struct nvgen_call *call);

extern unsigned nvgen_payload_key __attribute__((visibility("hidden")));

/* The same with fields, for a call whose range is on. The attachment may be null. */
static inline void nvgen_call_describe(struct nvgen_call *call,
                                       const struct nvgen_attachment *attachment,
                                       const nvgen_word *values)
{
    struct nvgen_room *room = nvgen_state(call->thread, &nvgen_payload_key, sizeof *room);
    struct nvgen_event event = call->nvgen_range->event;
    if (LIKELY(attachment && room))
        attachment->attach(&event, attachment->layout, values, &room->payload);
    nvgen_call_push(call, call->nvgen_range, &event);
}

/* Starts the call's span, whose label is that of `span`. */
void nvgen_call_begin_span(const struct nvgen_call *call, struct nvgen_span *span, nvgen_word key,
                           const nvgen_word *bytes);

/* Whether there is anything to do after the call. */
static inline bool nvgen_call_pending(const struct nvgen_call *call)
{
    return call->nvgen_claims || call->nvgen_span;
}

#endif
