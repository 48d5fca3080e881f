/* The start and the end of threads and of the process, and forks. */
#include "threads.h"

#include "core/recorder.h"
#include "costs.h"
#include "events.h"
#include "file.h"
#include "owners.h"
#include "problems.h"
#include "window.h"

#include <errno.h>
#include <pthread.h>

__attribute__((used)) __thread struct local nvgen_local;
static struct nvgen_pooled *pool;
static pthread_key_t exit_key;
static bool started, have_exit_key;

__attribute__((visibility("default"))) void nvgen_record_recover(void);

void nvgen_record_recover(void)
{
    if (!own()->busy)
        return;
    threads_mend();
    end();
}

static void finish_pop(const struct path *path)
{
    if (path && path->kind == TRACE_SCOPED)
        path->node->ended = path->node->begun;
}

/* A push moves the thread's top before it counts the call, and so does a pop. */
void threads_mend(void)
{
    struct thread *thread = own()->self;
    if (!thread)
        return;
    const struct path *top = thread->top;
    if (top->origin == BEGAN_HERE && top->node->begun == top->node->ended)
        thread->top = top->parent;
    timeline_mend(&thread->timeline, thread->top);
    finish_pop(thread->top->recent);
    finish_pop(thread->top->window_child);
}

struct thread *threads_adopt(void)
{
    struct thread *self = nvgen_pool_take(&pool, sizeof *self);
    if (!self)
        return NULL;
    owner_adopt(&self->paths, &self->spans);
    if (!self->paths.budget.started)
        self->paths.budget.started = clock_ticks();
    self->top = &self->paths.root;
    SIGNAL_FENCE();
    threads_become(self);
    if (timeline_wanted)
        timeline_adopt(&self->timeline);
    if (have_exit_key)
        pthread_setspecific(exit_key, self);
    return self;
}

bool event_aside_begin(int *saved_errno)
{
    *saved_errno = errno;
    return begin(0);
}

void event_aside_end(int saved_errno)
{
    errno = saved_errno;
    end();
}

static bool begin_locked(int *saved_errno)
{
    if (!event_aside_begin(saved_errno))
        return false;
    file_lock();
    return true;
}

static void end_locked(int saved_errno)
{
    file_unlock();
    event_aside_end(saved_errno);
}

/* Other destructors may still end its ranges. If some stay open, nobody gets the record: its nodes
 * must go on saying so. */
static void thread_ends(void *record)
{
    struct thread *thread = record;
    if (thread != own()->self)
        return;
    int saved;
    if (event_aside_begin(&saved)) {
        sampling_end_gaps(thread);
        event_aside_end(saved);
    }
    if (thread->paths.owner && thread->paths.owner->threads == 1 && begin_locked(&saved)) {
        owner_rename_self(&thread->paths);
        end_locked(saved);
    }
    if (thread->top->node || thread->lost) {
        pthread_setspecific(exit_key, thread);
        return;
    }
    threads_become(NULL);
    nvgen_pool_give(&thread->pooled);
}

static void before_fork(void)
{
    int saved;
    own()->forking = own()->forking || begin_locked(&saved);
}

static void after_fork(void)
{
    if (own()->forking)
        end_locked(errno);
    own()->forking = false;
}

static void after_fork_in_child(void)
{
    if (own()->forking) {
        if (own()->self)
            own()->open_at_fork = own()->self->top;
        threads_become(NULL);
        pool = NULL;
        file_forget();
        costs_forget();
        problems_forget();
        memory_forget();
        spans_disown();
        window_forget();
    }
    after_fork();
}

__attribute__((visibility("default"))) const struct nvgen_fork_hooks nvgen_record_fork_hooks = {
    before_fork, after_fork, after_fork_in_child};

__attribute__((destructor)) static void process_ends(void)
{
    int saved;
    if (begin_locked(&saved)) {
        for (struct nvgen_pooled *at = LOAD(pool); at; at = at->next)
            if (LOAD(at->taken))
                owner_rename(&CONTAINER(at, struct thread, pooled)->paths);
        if (own()->self)
            sampling_end_gaps(own()->self);
        file_note_exit();
        end_locked(saved);
    }
}

void events_start(void)
{
    bool began = begin(0);
    started = true;
    clock_start();
    have_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (began)
        end();
}

bool events_started(void)
{
    return started;
}
