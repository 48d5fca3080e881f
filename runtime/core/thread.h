/* Entering and leaving the runtime, which keeps errno and tells re-entry for every way in.
 *
 * In between the thread is *busy*: wrapped calls that the tool, libc or a signal handler make
 * meanwhile go straight to the real function. A function that takes a thread needs it busy. */
#ifndef NVGEN_THREAD_H
#define NVGEN_THREAD_H

#include "core/local.h"
#include "core/recorder.h"

enum { THREAD_STATES = 16 };

/* A thread's memory, which it leaves to a later thread as it is. */
struct nvgen_storage {
    struct nvgen_pooled pooled;
    struct nvgen_arena arena;
    void *states[THREAD_STATES];
};

/* A range that is open, or a call in progress that has none. stack.h has the rules. */
struct nvgen_frame {
    uintptr_t position;
    const struct nvgen_range *range;
    uint64_t token;    /* of a scope */
    const void *place; /* the code that began a scope; for the thunk, its own note */
    uint64_t id;       /* of a unique range */
    uint64_t began;    /* in ns, under NVGEN_THROTTLE */
};

/* Kept small, so that it fits in what static TLS is left. */
struct nvgen_thread {
    uintptr_t busy;
    struct nvgen_frame *top, *limit; /* the fast path pushes only while top is below limit */
    int *error, saved_errno;
    unsigned refused; /* re-entries since a slow entry */
    struct nvgen_storage *storage;
    const nvgen_innermost *innermost;  /* null until the recorder has given this thread a pass */
    const struct nvgen_passes *passes; /* the thunk's copy of the last that it has looked at */
    uint64_t own_ns;                   /* of the runtime's rare work so far */
    struct nvgen_stopwatch *stopwatch; /* while its expressions are being timed */
};

extern __thread struct nvgen_thread nvgen_local __attribute__((visibility("hidden")));

/* The recorder's function of that name in recorder.h, if it is the tool. */
extern void (*nvgen_recorder_recover)(void);

/* Null unless the recorder is the tool, and its file has been opened. */
extern const struct nvgen_services *nvgen_recorder __attribute__((visibility("hidden")));

/* Called on a busy thread as it ends, with a position of 0, or from the exit handler at that one.
 */
extern void (*nvgen_thread_ending)(struct nvgen_thread *thread, uintptr_t position);

/* Called on a busy thread when it is found that a signal handler has jumped out of the runtime. */
extern void (*nvgen_thread_resuming)(struct nvgen_thread *thread);

/* Done when a thread first needs memory, unless it is asked for earlier: it may call malloc. */
void nvgen_watch_exits(void);

static inline struct nvgen_thread *nvgen_thread(void)
{
    return NVGEN_LOCAL();
}

/* The fast path of nvgen_runtime_enter: null does not yet mean re-entry. */
static inline struct nvgen_thread *nvgen_runtime_try(uintptr_t position)
{
    struct nvgen_thread *thread = NVGEN_LOCAL_OR_BUSY();
    if (UNLIKELY(thread->busy))
        return NULL;
    thread->busy = position;
    SIGNAL_FENCE();
    thread->saved_errno = *thread->error;
    if (!thread) /* spares callers their test */
        __builtin_unreachable();
    return thread;
}

/* Leaves again before anything has changed errno. Gives null. */
static inline struct nvgen_thread *nvgen_runtime_give_up(struct nvgen_thread *thread)
{
    SIGNAL_FENCE();
    thread->busy = 0;
    return NULL;
}

struct nvgen_thread *nvgen_runtime_enter_slowly(uintptr_t position);

/* Null on re-entry. Otherwise nvgen_runtime_leave must follow. */
static inline struct nvgen_thread *nvgen_runtime_enter(uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_try(position);
    return LIKELY(thread) ? thread : nvgen_runtime_enter_slowly(position);
}

/* For users' expressions and formats, which run on a busy thread and may read errno. */
static inline void nvgen_restore_errno(const struct nvgen_thread *thread)
{
    *thread->error = thread->saved_errno;
}

static inline void nvgen_runtime_leave(struct nvgen_thread *thread)
{
    nvgen_restore_errno(thread);
    SIGNAL_FENCE();
    thread->busy = 0;
}

void *nvgen_state_create(struct nvgen_thread *thread, unsigned *key, size_t size);

/* Null if this thread has none yet. */
static inline void *nvgen_state_if_any(const struct nvgen_thread *thread, const unsigned *key)
{
    return thread->storage->states[__atomic_load_n(key, __ATOMIC_RELAXED)];
}

/* A module's own state for this thread, zeroed at first; null if memory has run out. `key` is a
 * static variable of the module's. More memory comes from thread->storage->arena. */
static inline void *nvgen_state(struct nvgen_thread *thread, unsigned *key, size_t size)
{
    void *state = nvgen_state_if_any(thread, key);
    return LIKELY(state) ? state : nvgen_state_create(thread, key, size);
}

enum { THREAD_TEXTS = 32, THREAD_TEXT_SIZE = 2048 };

/* A buffer that is not given out again until that many others have been; or null. */
char *nvgen_thread_text(struct nvgen_thread *thread);

#endif
