/* Throttling under the recorder, where a call that gets no range is still counted. The recorder
 * decides which calls those are, and record/sampling.c explains how. Such a call has no frame, and
 * nothing happens when it returns. The assembly includes this too. */
#ifndef NVGEN_COUNTING_H
#define NVGEN_COUNTING_H

/* For the thunk's own copy of nvgen_count_call. thunk.c asserts them. */
#define SITE_STATE_AT 40
#define SITE_IS_COUNTED 128
#define SITE_NUMBER_SHIFT 8 /* the state of such a site has its range's number from that bit up */
#define THREAD_TOP_AT 8
#define THREAD_INNERMOST_AT 48
#define THREAD_PASSES_AT 56
#define PASS_COUNTED_AT 8
#define PASS_LAST_COUNTED_AT 16
#define PASS_NODE_AT 24
#define PASS_PULSE_AT 32
#define PASS_SEEN_PULSE_AT 40

#ifndef __ASSEMBLER__
#include "core/stack.h"

/* True if the call at that position has been counted, and is to get no range. Where a longjmp has
 * left frames behind, the open path is not the true one, so the call is recorded and pops them. */
static inline bool nvgen_use_pass(const struct nvgen_thread *thread,
                                  const struct nvgen_range *range, uintptr_t position)
{
    nvgen_innermost innermost = thread->innermost ? *thread->innermost : NULL;
    if (!innermost || thread->top->position < position)
        return false;
    const struct nvgen_passes *passes = (*innermost)->passes;
    uint32_t number = LOAD(range->number);
    struct nvgen_pass *pass = passes && number < passes->count ? passes->of[number] : NULL;
    if (!pass || pass->left <= 0 || LOAD(*pass->pulse) != pass->seen_pulse)
        return false;
    pass->left--;
    ++*pass->counted;
    *pass->last_counted = pass->node;
    return true;
}

/* The same for a thread that has not entered the runtime. */
static inline bool nvgen_count_call(const struct nvgen_range *range, uintptr_t position)
{
    if (LIKELY(!__atomic_load_n(&range->number, __ATOMIC_RELAXED)))
        return false;
    const struct nvgen_thread *thread = NVGEN_LOCAL_OR_BUSY();
    return !thread->busy && nvgen_use_pass(thread, range, position);
}

#endif
#endif
