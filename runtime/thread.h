/* Each thread's open ranges, and its guard against entering the runtime twice. */
#ifndef NVGEN_THREAD_H
#define NVGEN_THREAD_H

#include "range.h"
#include "support.h"

/* A traced call in progress. Stacks grow down, so inner calls have lower positions. */
struct nvgen_frame {
    uintptr_t position;
    const struct nvgen_range *range; /* null if there is nothing to end */
    uintptr_t by_hand; /* the code that began it, if it is a scope: see scope.h; or 0 */
    uintptr_t subject; /* the object being built or destroyed, or the adjustor's code; or 0 */
    uint64_t quick;    /* if it can end the short way, its position or its token; or 0 */
    uint64_t token;    /* of a scope */
    nvtxRangeId_t id;  /* of a unique range */
    /* How to know this call when it goes on through another of the function's symbols. A guard
     * keeps its spans here. */
    const void *function;
    bool is_adjustor;
    intptr_t adjustment; /* of `this`; 0 if only the object's table knows it */
    uintptr_t arguments[2];
};

enum { RETURN_BUCKETS = 128, ANSWERS = 32 };

struct nvgen_thread {
    struct nvgen_pooled pooled;
    struct nvgen_frame *top, *last; /* `frames` starts with one that is above every position */
    struct nvgen_frame *quick_last; /* `last`, or null where the depth must be counted */
    int *error;                     /* the owner's errno */
    unsigned depth;                 /* open scoped ranges, if there is a limit */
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

/* One variable, so that one load finds both. */
extern THREAD_LOCAL struct nvgen_local {
    /* The position from which this thread entered the runtime, or 0. Wrapped calls that the tool,
     * libc or a signal handler make meanwhile go straight to the real function. */
    uintptr_t busy;
    struct nvgen_thread *thread; /* one with no frames, until it has its own */
} nvgen_local;

#define nvgen_busy nvgen_local.busy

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

/* The short way is for a scoped range on a known thread, with nothing abandoned at `position`.
 * Gives the frame to fill, on a thread that is now busy; or null. */
static inline struct nvgen_frame *nvgen_quick_begin(struct nvgen_thread *thread, uintptr_t position)
{
    if (UNLIKELY(nvgen_busy))
        return NULL;
    nvgen_busy = position;
    SIGNAL_FENCE();
    struct nvgen_frame *top = thread->top;
    if (LIKELY((uintptr_t)top < (uintptr_t)thread->quick_last && top->position > position))
        return top + 1;
    nvgen_busy_end();
    return NULL;
}

static inline void nvgen_quick_push(struct nvgen_thread *thread, struct nvgen_frame *frame,
                                    const struct nvgen_range *range)
{
    frame->range = range;
    frame->subject = 0;
    SIGNAL_FENCE();
    thread->top = frame;
    int *error = thread->error, saved = *error;
    TOOL(nvtxDomainRangePushEx)(range->domain, &range->attributes);
    *error = saved;
    nvgen_busy_end();
}

/* False unless the top frame can end the short way under that position or token. */
static inline bool nvgen_quick_pop(uint64_t quick, uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_local.thread;
    const struct nvgen_frame *frame = thread->top;
    if (UNLIKELY(frame->quick != quick || nvgen_busy))
        return false;
    nvgen_busy = position;
    SIGNAL_FENCE();
    thread->top--;
    int *error = thread->error, saved = *error;
    TOOL(nvtxDomainRangePop)(frame->range->domain);
    *error = saved;
    nvgen_busy_end();
    return true;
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
