/* Ranges that last to the end of a block: nvgen.h's scopes, and an overlay's guards. Several may
 * share one stack frame, so a token pairs each one's two ends. All of this is for busy threads. */
#ifndef NVGEN_SCOPE_H
#define NVGEN_SCOPE_H

#include "thread.h"

/* nvgen_threshold, after reading the level and looking for a tool if nobody has yet. */
int nvgen_decided_threshold(void);

/* Ends what a longjmp has left, and gives the position for a scope's frame. */
uintptr_t nvgen_scope_position(struct nvgen_thread *thread, uintptr_t stack, uintptr_t place);

/* Makes the top frame a scope's. */
static inline uint64_t nvgen_scope_token(struct nvgen_thread *thread, uintptr_t place)
{
    thread->top->by_hand = place;
    return thread->top->token = ++thread->scopes << 32 | (uint64_t)(thread->top - thread->frames);
}

/* Null if it has ended. */
struct nvgen_frame *nvgen_scope_frame(struct nvgen_thread *thread, uint64_t token);

/* Ends it, and what is open inside it. */
void nvgen_scope_close(uint64_t token);

#endif
