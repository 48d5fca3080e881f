#include "events.h"

#include "clock.h"
#include "file.h"
#include "problems.h"
#include "spans.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { NOT_TRACKED = -2, NOTHING_OPEN = -1 };

struct thread {
    struct nvgen_pooled pooled;
    struct path *top; /* the innermost open range, in any domain */
    int depth;
    unsigned lost; /* pushes that found no memory, whose pops are still to come */
    struct paths paths;
    struct span_pool spans;
    struct timeline timeline;
};

static struct nvgen_pooled *pool;
static pthread_key_t exit_key;
static bool started, have_exit_key;
static THREAD_LOCAL struct thread *self;
static THREAD_LOCAL struct path *open_at_fork;
static THREAD_LOCAL bool forking;
static THREAD_LOCAL struct {
    bool busy;            /* libc may be wrapped, and signal handlers may use NVTX */
    struct thread *quick; /* `self`, while a push or a pop has only its counters to update */
} local;

static inline bool begin(void)
{
    if (UNLIKELY(local.busy))
        return false;
    local.quick = NULL;
    local.busy = true;
    SIGNAL_FENCE();
    return true;
}

static inline void end_quickly(struct thread *thread)
{
    SIGNAL_FENCE();
    local.busy = false;
    local.quick = thread;
}

static inline void end(void)
{
    end_quickly(self && !self->lost && !timeline_wanted && clock_has_counter ? self : NULL);
}

static inline void enter_path(struct thread *thread, struct path *path, bool is_call, uint64_t now)
{
    path->below = thread->top;
    thread->top = path;
    thread->depth++;
    path->node->latest = now;
    SIGNAL_FENCE(); /* a kill between the two must not leave an open range with an old start */
    path->node->begun += is_call;
}

static struct path *open_path(struct thread *thread, const struct event *event, bool is_call)
{
    struct path *path =
        thread->lost ? NULL : paths_find(&thread->paths, thread->top, TRACE_SCOPED, event);
    if (UNLIKELY(!path)) {
        thread->lost++;
        return NULL;
    }
    path->inherited = !is_call;
    enter_path(thread, path, is_call, clock_ticks());
    if (timeline_wanted)
        timeline_add(&thread->timeline, TRACE_PUSH, path->offset, path->node->latest, 0,
                     &event->payload);
    return path;
}

/* A child of fork goes on inside its parent's ranges: it counts its own time in them, no call. */
static void inherit(struct thread *thread, struct path *innermost)
{
    struct path *outermost = NULL;
    for (struct path *path = innermost, *below; path->node; path = below) {
        below = path->below;
        path->below = outermost;
        outermost = path;
    }
    for (const struct path *old = outermost; old; old = old->below)
        open_path(thread, &(struct event){.domain = old->domain, .registered = old->name}, false);
}

__attribute__((noinline)) static struct thread *adopt_thread(void)
{
    int saved = errno;
    self = nvgen_pool_take(&pool, sizeof *self);
    if (self) {
        self->top = &self->paths.root;
        if (timeline_wanted)
            timeline_adopt(&self->timeline);
        if (have_exit_key)
            pthread_setspecific(exit_key, self);
        if (open_at_fork)
            inherit(self, open_at_fork);
        open_at_fork = NULL;
    }
    errno = saved;
    return self;
}

/* Null if the event is to be ignored; otherwise end() must follow. */
static inline struct thread *begin_event(void)
{
    if (!begin())
        return NULL;
    struct thread *thread = LIKELY(self) ? self : adopt_thread();
    if (UNLIKELY(!thread))
        end();
    return thread;
}

int event_push(const struct event *event)
{
    struct thread *thread = begin_event();
    if (!thread)
        return NOT_TRACKED;
    struct path *path = open_path(thread, event, true);
    end();
    return path ? thread->depth - 1 : NOT_TRACKED;
}

int event_push_again(const struct name *domain, const struct name *name)
{
    struct thread *thread = local.quick;
    if (UNLIKELY(!thread))
        return -1;
    local.quick = NULL;
    local.busy = true;
    SIGNAL_FENCE();
    struct path *path = paths_recent(thread->top, TRACE_SCOPED, domain, name);
    int depth = path ? thread->depth : -1;
    if (LIKELY(path))
        enter_path(thread, path, true, clock_counter());
    end_quickly(thread);
    return depth;
}

/* Ranges nest per domain, so the one to end need not be the innermost. */
static inline int close_path(struct thread *thread, const struct name *domain, uint64_t now)
{
    struct path **link = &thread->top;
    while ((*link)->node && (*link)->domain != domain)
        link = &(*link)->below;
    struct path *path = *link;
    struct trace_node *node = path->node;
    if (UNLIKELY(!node)) {
        problem_count(TRACE_UNMATCHED_POP, domain, "");
        return NOTHING_OPEN;
    }
    if (UNLIKELY(timeline_wanted))
        timeline_add(&thread->timeline, link == &thread->top ? TRACE_POP : TRACE_POP_CROSSING,
                     path->offset, now, 0, NULL);
    *link = path->below;
    node->ticks += clock_between(node->latest, now);
    node->latest = now;
    node->ended += !path->inherited;
    path->inherited = false;
    return --thread->depth;
}

__attribute__((noinline)) static int pop_slowly(const struct name *domain)
{
    uint64_t now = clock_ticks();
    struct thread *thread = begin_event();
    if (!thread)
        return NOT_TRACKED;
    int depth = NOT_TRACKED;
    if (UNLIKELY(thread->lost))
        thread->lost--;
    else
        depth = close_path(thread, domain, now);
    end();
    return depth;
}

int event_pop(const struct name *domain)
{
    struct thread *thread = local.quick;
    if (UNLIKELY(!thread || thread->top->domain != domain || !thread->top->node ||
                 thread->top->inherited))
        return pop_slowly(domain);
    uint64_t now = clock_counter();
    local.quick = NULL;
    local.busy = true;
    SIGNAL_FENCE();
    struct path *path = thread->top;
    struct trace_node *node = path->node;
    thread->top = path->below;
    node->ticks += clock_between(node->latest, now);
    node->latest = now;
    node->ended++;
    int depth = --thread->depth;
    end_quickly(thread);
    return depth;
}

uint64_t event_range_start(const struct event *event)
{
    struct thread *thread = begin_event();
    if (!thread)
        return 0;
    struct path *path = paths_find(&thread->paths, thread->top, TRACE_UNIQUE, event);
    uint64_t id = path ? span_begin(&thread->spans, &thread->timeline, path, &event->payload) : 0;
    end();
    return id;
}

void event_range_end(const struct name *domain, uint64_t id)
{
    struct thread *thread = id ? begin_event() : NULL;
    if (thread) {
        span_end(&thread->timeline, domain, id);
        end();
    }
}

void event_mark(const struct event *event)
{
    struct thread *thread = begin_event();
    if (!thread)
        return;
    struct path *path = paths_find(&thread->paths, thread->top, TRACE_MARK, event);
    if (path) {
        path->node->latest = clock_ticks();
        path->node->ended = ++path->node->begun;
        if (timeline_wanted)
            timeline_add(&thread->timeline, TRACE_INSTANT, path->offset, path->node->latest, 0,
                         &event->payload);
    }
    end();
}

bool event_aside_begin(int *saved_errno)
{
    *saved_errno = errno;
    return begin();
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
    if (thread != self)
        return;
    if (thread->depth || thread->lost) {
        pthread_setspecific(exit_key, thread);
        return;
    }
    self = local.quick = NULL;
    nvgen_pool_give(&thread->pooled);
}

static void before_fork(void)
{
    int saved;
    forking = begin_locked(&saved);
}

static void after_fork(void)
{
    if (forking)
        end_locked(errno);
    forking = false;
}

static void after_fork_in_child(void)
{
    if (forking) {
        if (self)
            open_at_fork = self->top;
        self = NULL;
        pool = NULL;
        file_forget();
        problems_forget();
        memory_forget();
        spans_disown();
    }
    after_fork();
}

__attribute__((destructor)) static void process_ends(void)
{
    int saved;
    if (begin_locked(&saved)) {
        file_note_exit();
        end_locked(saved);
    }
}

void events_start(void)
{
    bool began = begin();
    started = true;
    clock_start();
    const char *timeline = getenv(TRACE_TIMELINE_VARIABLE);
    timeline_wanted = timeline && *timeline && *timeline != '0';
    if (timeline_wanted)
        file_set_flag(TRACE_HAS_TIMELINE);
    have_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (began)
        end();
}

bool events_started(void)
{
    return started;
}
