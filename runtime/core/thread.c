#include "core/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* BUSY_NEW sends a thread's first entry down the slow path. SEEN is a bit that no position has. */
enum { BUSY_NEW = 1, MANY_REFUSED = 1000000 };
#define SEEN ((uintptr_t)4)

static struct nvgen_storage no_storage;
static struct nvgen_frame no_frame;
__attribute__((used)) __thread struct nvgen_thread nvgen_local = {
    .busy = BUSY_NEW, .top = &no_frame, .storage = &no_storage};
void (*nvgen_recorder_recover)(void);
const struct nvgen_services *nvgen_recorder;
void (*nvgen_thread_ending)(struct nvgen_thread *thread, uintptr_t position);
void (*nvgen_thread_resuming)(struct nvgen_thread *thread);
static struct nvgen_pooled *pool;
static pthread_key_t exit_key;
static bool have_exit_key;

/* After a jump out of the runtime, calls from deeper in the stack cannot be told from re-entries.
 */
static void count_refusal(struct nvgen_thread *thread)
{
    uintptr_t busy = thread->busy;
    if (busy >= BUSY_FORKING)
        return;
    thread->refused = busy & SEEN ? thread->refused + 1 : 1;
    thread->busy = BUSY_PINNED;
    SIGNAL_FENCE();
    if (thread->refused == MANY_REFUSED) {
        int saved = errno;
        nvgen_warn(
            "a million calls in a row got no range: a signal handler seems to have jumped out "
            "of the runtime. Ranges resume with a call from as high on the stack");
        errno = saved;
    }
    SIGNAL_FENCE();
    thread->busy = busy | SEEN;
}

struct nvgen_thread *nvgen_runtime_enter_slowly(uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_thread();
    bool was_busy = thread->busy > BUSY_NEW;
    /* The same position may have had other low bits. */
    if (was_busy && !nvgen_was_jumped_out_of(&thread->busy, position + 2 * SEEN - 1)) {
        count_refusal(thread);
        return NULL;
    }
    thread->busy = position;
    SIGNAL_FENCE();
    thread->error = &errno;
    thread->saved_errno = errno;
    if (was_busy && LOAD(nvgen_recorder_recover))
        nvgen_recorder_recover();
    if (was_busy && LOAD(nvgen_thread_resuming))
        nvgen_thread_resuming(thread);
    return thread;
}

static void end_ranges(struct nvgen_thread *thread, uintptr_t position)
{
    void (*ending)(struct nvgen_thread *, uintptr_t) = LOAD(nvgen_thread_ending);
    if (ending)
        ending(thread, position);
}

static void thread_ends(void *storage)
{
    struct nvgen_thread *thread = nvgen_thread();
    thread->busy = BUSY_PINNED;
    SIGNAL_FENCE();
    end_ranges(thread, 0);
    thread->top = &no_frame;
    thread->limit = NULL;
    thread->storage = &no_storage;
    nvgen_pool_give(storage);
    SIGNAL_FENCE();
    thread->busy = 0;
}

/* exit from inside a range. Registered after the tool's own handlers, so it runs first. */
static void process_ends(void)
{
    uintptr_t position = (uintptr_t)__builtin_dwarf_cfa();
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (!thread)
        return;
    end_ranges(thread, position);
    nvgen_runtime_leave(thread);
}

static void watch_exits(void)
{
    have_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
    atexit(process_ends);
}

void nvgen_watch_exits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exits);
}

static bool adopt_storage(struct nvgen_thread *thread)
{
    struct nvgen_storage *storage = nvgen_pool_take(&pool, sizeof *storage);
    if (!storage)
        return false;
    uint64_t mask = nvgen_block_signals();
    nvgen_watch_exits();
    if (have_exit_key)
        pthread_setspecific(exit_key, storage);
    thread->storage = storage;
    nvgen_restore_signals(mask);
    return true;
}

/* A key is an index, and 0 stays empty. Threads that race for a new key agree on the same one. */
static unsigned index_of(unsigned *key)
{
    static unsigned *owners[THREAD_STATES];
    for (unsigned index = 1; index < THREAD_STATES; index++) {
        unsigned *owner = NULL;
        if (__atomic_compare_exchange_n(&owners[index], &owner, key, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            owner == key) {
            STORE(*key, index);
            return index;
        }
    }
    __builtin_trap(); /* more modules than THREAD_STATES */
}

void *nvgen_state_create(struct nvgen_thread *thread, unsigned *key, size_t size)
{
    if (thread->storage == &no_storage && !adopt_storage(thread))
        return NULL;
    void **state = &thread->storage->states[index_of(key)];
    if (!*state)
        *state = nvgen_allocate(&thread->storage->arena, size);
    return *state;
}

char *nvgen_thread_text(struct nvgen_thread *thread)
{
    static unsigned key;
    struct texts {
        unsigned next;
        char texts[THREAD_TEXTS][THREAD_TEXT_SIZE];
    } *state = nvgen_state(thread, &key, sizeof *state);
    return state ? state->texts[state->next++ % THREAD_TEXTS] : NULL;
}
