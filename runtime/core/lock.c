#include "core/lock.h"

#include "core/thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

enum { PATIENCE_SECONDS = 5, TRIES_A_SECOND = 20, NANOSECONDS = 1000000000 };
enum { STACK_SIZE = 8 * 1024 * 1024, GAP = 4 * 1024 * 1024 };

struct nvgen_arena nvgen_locked_arena;
bool nvgen_lock_wants_stack;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const struct nvgen_thread *holder;
static bool stuck;    /* a wait ran out, and the holder has not let go since */
static bool orphaned; /* the holder was left behind by a fork */
static int holder_cancel_state;
static uint64_t holder_signals;
static const struct nvgen_fork_hooks *recorder;

void *nvgen_locked_allocate(size_t size)
{
    return nvgen_allocate(&nvgen_locked_arena, size);
}

static bool wait_a_little(const struct nvgen_thread *thread)
{
    /* The holder may be waiting for the recorder, whose own fork handler may have locked it. */
    if (thread->busy == BUSY_FORKING && LOAD(recorder))
        recorder->release();
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += NANOSECONDS / TRIES_A_SECOND;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
    deadline.tv_nsec %= NANOSECONDS;
    return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

static bool acquire(const struct nvgen_thread *thread)
{
    if (pthread_mutex_trylock(&mutex) == 0)
        return true;
    if (LOAD(stuck))
        return false;
    for (int i = 0; i < PATIENCE_SECONDS * TRIES_A_SECOND; i++)
        if (wait_a_little(thread))
            return true;
    if (!__atomic_exchange_n(&stuck, true, __ATOMIC_RELAXED))
        nvgen_warn("the NVTX tool has not answered for %d s; until it does, first calls on other "
                   "threads get no range",
                   PATIENCE_SECONDS);
    return false;
}

static bool lock(const struct nvgen_thread *thread)
{
    if (orphaned || !acquire(thread))
        return false;
    STORE(holder, thread);
    /* The wrapped function may be no cancellation point, whatever the tool calls. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
    return true;
}

static void unlock(void)
{
    int cancel_state = holder_cancel_state;
    STORE(holder, NULL);
    STORE(stuck, false);
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(cancel_state, NULL);
}

/* The kernel takes a signal stack that has been switched from for free, so not even libc's own
 * signals may come. The gaps keep valgrind from taking the switch for a large frame. */
static void on_own_stack(void (*work)(void *), void *data)
{
#if defined(__x86_64__) || defined(__aarch64__)
    void nvgen_switch_stack(void *data, void (*function)(void *), void *top);
    static char *stack;
    if (!stack && LOAD(nvgen_lock_wants_stack)) {
        char *area = mmap(NULL, STACK_SIZE + 2 * GAP, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
        if (area != MAP_FAILED && mprotect(area + GAP, STACK_SIZE, PROT_READ | PROT_WRITE) == 0)
            stack = area + GAP;
    }
    if (stack) {
        if (nvgen_on_signal_stack(&nvgen_thread()->busy))
            nvgen_restore_signals(UINT64_MAX);
        nvgen_switch_stack(data, work, stack + STACK_SIZE);
        return;
    }
#endif
    work(data);
}

/* So a tool that hangs can be interrupted, and what it starts inherits little that is blocked. */
void nvgen_lock_allow_unhandled_signals(void)
{
    uint64_t mask = nvgen_block_signals();
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++)
        if (!(holder_signals >> (signal - 1) & 1) && sigaction(signal, NULL, &action) == 0 &&
            (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN))
            mask &= ~(1ULL << (signal - 1));
    nvgen_restore_signals(mask);
}

/* The tool, or a handler that interrupts a fork, may set the level while this thread is the holder.
 */
bool nvgen_with_lock(void (*work)(void *), void *data)
{
    uint64_t mask = nvgen_block_signals();
    struct nvgen_thread *thread = nvgen_thread();
    uintptr_t was_busy = thread->busy;
    thread->busy = BUSY_PINNED;
    int saved = errno;
    bool is_holder = LOAD(holder) == thread, locked = is_holder || lock(thread);
    if (is_holder) {
        work(data);
    } else if (locked) {
        holder_signals = mask;
        on_own_stack(work, data);
        unlock();
    }
    errno = saved;
    thread->busy = was_busy;
    nvgen_restore_signals(mask);
    return locked;
}

void nvgen_lock_share_forks(const struct nvgen_fork_hooks *hooks)
{
    STORE(recorder, hooks);
}

/* A busy thread is the tool forking, or a signal handler: it may hold the lock already. The thread
 * stays busy across the fork, since other fork handlers may call wrapped functions. */
static void before_fork(void)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    if (!thread)
        return;
    thread->busy = BUSY_FORKING;
    lock(thread);
    if (LOAD(recorder))
        recorder->hold();
    nvgen_restore_errno(thread);
}

static void after_fork(void)
{
    struct nvgen_thread *thread = nvgen_thread();
    if (thread->busy != BUSY_FORKING)
        return;
    thread->saved_errno = errno;
    if (LOAD(recorder))
        recorder->release();
    if (LOAD(holder) == thread)
        unlock();
    nvgen_runtime_leave(thread);
}

static void after_fork_in_child(void)
{
    const struct nvgen_thread *thread = nvgen_thread();
    if (thread->busy != BUSY_FORKING)
        return;
    orphaned = holder != thread;
    if (recorder)
        recorder->release_in_child();
    after_fork();
}

__attribute__((constructor(101))) static void start(void)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (thread)
        nvgen_runtime_leave(thread);
}
