/* Ranges that last to the end of a block: nvgen.h's scopes, and an overlay's guards. Several may
 * share one stack frame, so a token pairs each one's two ends. Most of this is for busy threads. */
#ifndef NVGEN_SCOPE_H
#define NVGEN_SCOPE_H

#include "thread.h"

/* nvgen_threshold, after reading the level and looking for a tool if nobody has yet. */
int nvgen_decided_threshold(void);

/* Ends what a longjmp has left, and gives the position for a scope's frame. */
uintptr_t nvgen_scope_position(struct nvgen_thread *thread, uintptr_t stack, uintptr_t place);

/* A scope with a destructor stands with the frame around it, wherever it was made. */
static inline uintptr_t nvgen_owned_position(const struct nvgen_thread *thread)
{
    return thread->top->position - (thread->top == thread->frames);
}

/* Makes a frame a scope's. The top bit tells a token from any position. */
static inline uint64_t nvgen_scope_token(struct nvgen_thread *thread, struct nvgen_frame *frame,
                                         uintptr_t place)
{
    frame->by_hand = place;
    return frame->token = 1ULL << 63 | ++thread->scopes << 32 |
                          (uint32_t)((char *)frame - (char *)thread->frames);
}

/* The whole of a scope's start, by the short way, for a thread that is not busy. 0 if that way is
 * closed. */
static inline uint64_t nvgen_scope_push_quickly(const struct nvgen_range *range, uintptr_t stack,
                                                uintptr_t place, bool is_owned)
{
    struct nvgen_thread *thread = nvgen_local.thread;
    uintptr_t position = stack + 2;
    struct nvgen_frame *frame = nvgen_quick_begin(thread, position - 1);
    if (UNLIKELY(!frame))
        return 0;
    for (const struct nvgen_frame *outer = frame - 1;
         UNLIKELY(!is_owned && outer->position == position); outer--)
        if (outer->by_hand == place)
            return nvgen_busy_end(), 0;
    frame->position = is_owned ? nvgen_owned_position(thread) : position;
    uint64_t token = frame->quick = nvgen_scope_token(thread, frame, place);
    nvgen_quick_push(thread, frame, range);
    return token;
}

/* Null if it has ended. */
struct nvgen_frame *nvgen_scope_frame(struct nvgen_thread *thread, uint64_t token);

/* Ends it, and what is open inside it. For a thread that is not busy. */
void nvgen_scope_leave(uint64_t token, uintptr_t stack);

#endif
