#include "lock.h"

#include "open.h"
#include "record/fork_hooks.h"
#include "thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { PATIENCE_SECONDS = 5, TRIES_A_SECOND = 20, NANOSECONDS = 1000000000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool stuck;    /* a wait ran out, and the holder has not let go since */
static bool orphaned; /* the holder was left behind by a fork */
static int holder_cancel_state;
static const struct nvgen_fork_hooks *recorder;
static THREAD_LOCAL enum { NOT_FORKING, FORKING_LOCKED, FORKING_UNLOCKED } forking;

static bool wait_a_little(void)
{
    /* The holder may be waiting for the recorder, whose own fork handler may have locked it. */
    if (forking != NOT_FORKING && LOAD(recorder))
        recorder->release();
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += NANOSECONDS / TRIES_A_SECOND;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
    deadline.tv_nsec %= NANOSECONDS;
    return pthread_mutex_timedlock(&mutex, &deadline) == 0;
}

static bool acquire(void)
{
    if (pthread_mutex_trylock(&mutex) == 0)
        return true;
    if (LOAD(stuck))
        return false;
    for (int i = 0; i < PATIENCE_SECONDS * TRIES_A_SECOND; i++)
        if (wait_a_little())
            return true;
    if (!__atomic_exchange_n(&stuck, true, __ATOMIC_RELAXED))
        nvgen_warn("the NVTX tool has not answered for %d s; until it does, first calls on other "
                   "threads get no range",
                   PATIENCE_SECONDS);
    return false;
}

bool nvgen_lock(void)
{
    if (orphaned || !acquire())
        return false;
    /* The wrapped function may be no cancellation point, whatever the tool calls. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
    return true;
}

void nvgen_unlock(void)
{
    int cancel_state = holder_cancel_state;
    STORE(stuck, false);
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(cancel_state, NULL);
}

void nvgen_lock_meet_tool(void)
{
    const char *path = getenv("NVTX_INJECTION64_PATH");
    if (!path)
        return;
    void *tool = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (tool)
        STORE(recorder, (const struct nvgen_fork_hooks *)dlsym(tool, NVGEN_FORK_HOOKS_SYMBOL));
    while (dlerror()) /* the call after the message frees it */
        ;
}

/* A busy thread is the tool forking, or a signal handler: it may hold the lock already. The thread
 * stays busy across the fork, since other fork handlers may call wrapped functions. */
static void before_fork(void)
{
    if (!nvgen_busy_begin((uintptr_t)-1))
        return;
    int saved = errno;
    forking = FORKING_UNLOCKED;
    if (nvgen_lock())
        forking = FORKING_LOCKED;
    if (LOAD(recorder))
        recorder->hold();
    nvgen_open_lock_all();
    errno = saved;
}

static void after_fork(void)
{
    if (forking == NOT_FORKING)
        return;
    nvgen_open_unlock_all();
    if (LOAD(recorder))
        recorder->release();
    if (forking == FORKING_LOCKED)
        nvgen_unlock();
    forking = NOT_FORKING;
    nvgen_busy_end();
}

static void after_fork_in_child(void)
{
    if (forking == FORKING_UNLOCKED)
        orphaned = true;
    if (forking != NOT_FORKING && recorder)
        recorder->release_in_child();
    after_fork();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
