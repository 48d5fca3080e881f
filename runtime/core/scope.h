/* Ranges that last to the end of a block: nvgen.h's scopes, and an overlay's guards. Several may
 * share a stack pointer, so a token pairs each one's two ends. */
#ifndef NVGEN_SCOPE_H
#define NVGEN_SCOPE_H

#include "core/stack.h"

static inline uintptr_t nvgen_scope_position(const void *stack)
{
    return (uintptr_t)stack + BY_SCOPE;
}

/* Null, or a frame that a longjmp has left: a scope at the same position was left if the
 * same place begins it again. */
static inline const struct nvgen_frame *nvgen_scope_abandoned(const struct nvgen_thread *thread,
                                                              uintptr_t position, const void *place)
{
    for (const struct nvgen_frame *frame = thread->top; UNLIKELY(frame->position <= position);
         frame--)
        if (frame->position < position || frame->place == place)
            return frame;
    return NULL;
}

/* A scope that a C++ object owns may be made in a constructor's frame, or a coroutine's. So it has
 * no place, and stands just inside the frame around it. */
static inline uintptr_t nvgen_owned_position(const struct nvgen_thread *thread)
{
    return (thread->top->position - BY_SCOPE) | BY_SCOPE;
}

/* Gives the token. */
static inline uint64_t nvgen_scope_push(struct nvgen_thread *thread,
                                        const struct nvgen_range *range,
                                        const struct nvgen_event *event, uintptr_t position,
                                        const void *place)
{
    thread->top[1].place = place;
    nvgen_push(thread, range, event, position);
    return thread->top->token;
}

/* Ends what was left, and gives the position for a scope. A null place means an owned one. */
uintptr_t nvgen_scope_settle(struct nvgen_thread *thread, const void *stack, const void *place);

/* That, and the push. Gives the token, or 0. */
uint64_t nvgen_scope_push_slowly(struct nvgen_thread *thread, const struct nvgen_range *range,
                                 const struct nvgen_event *event, const void *stack,
                                 const void *place);

#endif
