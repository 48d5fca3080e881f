/* Each thread's open ranges, and its guard against entering the runtime twice. */
#ifndef NVGEN_THREAD_H
#define NVGEN_THREAD_H

#include "range.h"
#include "support.h"

/* A traced call in progress. Stacks grow down, so inner calls have lower positions. */
struct nvgen_frame {
    uintptr_t position;
    const struct nvgen_range *range; /* null if there is nothing to end */
    nvtxRangeId_t id;                /* of a unique range */
    uintptr_t by_hand; /* the code that began it, if it is a scope: see scope.h; or 0 */
    uint64_t token;    /* of such a scope */
    /* How to know this call when it goes on through another of the function's symbols. A guard
     * keeps its spans here. */
    uintptr_t subject; /* the object being built or destroyed, or the adjustor's code; or 0 */
    const void *function;
    bool is_adjustor;
    intptr_t adjustment; /* of `this`; 0 if only the object's table knows it */
    uintptr_t arguments[2];
};

enum { RETURN_BUCKETS = 128, ANSWERS = 32 };

struct nvgen_thread {
    struct nvgen_pooled pooled;
    struct nvgen_frame *top, *last; /* `frames` starts with one that is above every position */
    int *error;                     /* the owner's errno */
    unsigned depth;                 /* open scoped ranges */
    struct nvgen_frame *frames;
    uint64_t scopes; /* counts those by hand, for their tokens */
    struct nvgen_arena arena;
    struct nvgen_claim *claims; /* call.c's */
    size_t claim_count, claim_capacity;
    char *texts;
    unsigned next_text;
    struct nvgen_recent *recent;                  /* hand.c's */
    struct nvgen_evaluation *evaluation;          /* guard_call.c's */
    struct nvgen_recording *replaying;            /* replay.c's */
    struct nvgen_return *returns[RETURN_BUCKETS]; /* thunk.c's */
    struct nvgen_answer {                         /* bind.c's */
        const struct nvgen_site *site;
        const void *caller;
        unsigned generation;
        nvgen_fn real;
    } answers[ANSWERS];
};

/* The position from which this thread entered the runtime, or 0. Wrapped calls that the tool, libc
 * or a signal handler make meanwhile go straight to the real function. */
extern THREAD_LOCAL uintptr_t nvgen_busy;

bool nvgen_busy_abandoned(uintptr_t position);

static inline bool nvgen_busy_begin(uintptr_t position)
{
    if (UNLIKELY(nvgen_busy) && !nvgen_busy_abandoned(position))
        return false;
    nvgen_busy = position;
    SIGNAL_FENCE();
    return true;
}

static inline void nvgen_busy_end(void)
{
    SIGNAL_FENCE();
    nvgen_busy = 0;
}

/* The rest is for busy threads, and may change errno. */

/* Null if memory has run out. */
struct nvgen_thread *nvgen_thread(void);

enum { THREAD_TEXTS = 32, THREAD_TEXT_SIZE = 2048 };

/* A buffer that is not given out again until that many others have been; or null. */
char *nvgen_thread_text(void);

/* Ends the ranges at or below a position, where a new call shows that a longjmp left them. */
void nvgen_thread_drop_abandoned(struct nvgen_thread *thread, uintptr_t position);

/* Ends that frame's range and those inside it. */
void nvgen_thread_close_from(struct nvgen_thread *thread, const struct nvgen_frame *frame);

/* Begins a range, or with null only notes the call. False if memory has run out. */
bool nvgen_thread_open_with(struct nvgen_thread *thread, const struct nvgen_range *range,
                            const nvtxEventAttributes_t *attributes, uintptr_t position);

static inline bool nvgen_thread_open(struct nvgen_thread *thread, const struct nvgen_range *range,
                                     uintptr_t position)
{
    return nvgen_thread_open_with(thread, range, range ? &range->attributes : NULL, position);
}

#endif
