/* What the recorder keeps for each thread, and how a thread enters and leaves the recorder. */
#ifndef NVGEN_THREADS_H
#define NVGEN_THREADS_H

#include "clock.h"
#include "core/local.h"
#include "spans.h"

struct thread {
    struct nvgen_pooled pooled;
    struct path *top; /* the innermost open range, in any domain */
    unsigned lost;    /* pushes that found no memory, whose pops are still to come */
    struct paths paths;
    struct span_pool spans;
    struct timeline timeline;
};

struct local {
    uintptr_t busy;       /* libc may be wrapped, and signal handlers may use NVTX */
    struct thread *quick; /* `self`, while a push or a pop has only its counters to update */
    struct thread *self;
    nvgen_innermost innermost; /* the `top` of `self`, for the runtime */
    struct path *open_at_fork;
    bool forking;
};

extern __thread struct local nvgen_local __attribute__((visibility("hidden")));

static inline struct local *own(void)
{
    return NVGEN_LOCAL();
}

/* Completes or undoes the push or pop that a signal handler has jumped out of. */
void threads_mend(void);

/* `position` is the caller's stack pointer. Work that the runtime may ask for from a stack of its
 * own gives none, and so never takes the thread for one that was jumped out of. */
static inline bool begin(uintptr_t position)
{
    struct local *local = own();
    if (UNLIKELY(local->busy)) {
        if (!position || !nvgen_was_jumped_out_of(&local->busy, position))
            return false;
        threads_mend();
    }
    local->busy = position ? position : (uintptr_t)__builtin_frame_address(0);
    SIGNAL_FENCE();
    return true;
}

static inline void end(void)
{
    struct local *local = own();
    struct thread *self = local->self;
    local->quick = self && !self->lost && !timeline_wanted && clock_has_counter ? self : NULL;
    SIGNAL_FENCE();
    local->busy = 0;
}

/* Null unless the fast path is open. */
static inline struct local *begin_quickly(uintptr_t position)
{
    struct local *local = NVGEN_LOCAL_OR_BUSY();
    if (UNLIKELY(local->busy) || UNLIKELY(!local->quick))
        return NULL;
    local->busy = position;
    SIGNAL_FENCE();
    return local;
}

static inline void end_quickly(struct local *local)
{
    SIGNAL_FENCE();
    local->busy = 0;
}

/* Makes that record the calling thread's. It may be null. */
static inline void threads_become(struct thread *thread)
{
    own()->innermost = thread ? (nvgen_innermost)&thread->top : NULL;
    own()->self = thread;
    own()->quick = NULL;
}

/* Gives the calling thread its record, at its first event. Null if memory has run out. */
struct thread *threads_adopt(void);

#endif
