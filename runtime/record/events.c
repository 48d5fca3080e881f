#include "events.h"

#include "clock.h"
#include "file.h"
#include "problems.h"
#include "spans.h"

#include <errno.h>
#include <pthread.h>

enum { NOT_TRACKED = -2, NOTHING_OPEN = -1 };

struct thread {
    struct nvgen_pooled pooled;
    struct path *top; /* the innermost open range, in any domain */
    int depth;
    unsigned lost; /* pushes that found no memory, whose pops are still to come */
    struct paths paths;
    struct span_pool spans;
};

static struct nvgen_pooled *pool;
static pthread_key_t exit_key;
static bool have_exit_key;
static THREAD_LOCAL struct thread *self;
static THREAD_LOCAL struct path *open_at_fork;
static THREAD_LOCAL bool busy; /* libc may be wrapped, and signal handlers may use NVTX */
static THREAD_LOCAL bool forking;

static inline bool begin(void)
{
    if (UNLIKELY(busy))
        return false;
    busy = true;
    SIGNAL_FENCE();
    return true;
}

static inline void end(void)
{
    SIGNAL_FENCE();
    busy = false;
}

static inline struct path *open_path(struct thread *thread, const struct event *event)
{
    struct path *path =
        thread->lost ? NULL : paths_find(&thread->paths, thread->top, TRACE_SCOPED, event);
    if (UNLIKELY(!path)) {
        thread->lost++;
        return NULL;
    }
    path->below = thread->top;
    thread->top = path;
    thread->depth++;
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
    for (const struct path *old = outermost; old; old = old->below) {
        struct event event = {old->domain, old->registered, old->label, 0, 0};
        struct path *path = open_path(thread, &event);
        if (path) {
            path->inherited = true;
            path->node->latest = clock_ticks();
        }
    }
}

__attribute__((noinline)) static struct thread *adopt_thread(void)
{
    int saved = errno;
    self = nvgen_pool_take(&pool, sizeof *self);
    if (self) {
        self->top = &self->paths.root;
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
    struct path *path = open_path(thread, event);
    if (LIKELY(path)) {
        path->node->latest = clock_ticks();
        SIGNAL_FENCE(); /* a kill between the two must not leave an open range with an old start */
        path->node->begun++;
    }
    end();
    return path ? thread->depth - 1 : NOT_TRACKED;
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
    *link = path->below;
    node->ticks += clock_between(node->latest, now);
    node->latest = now;
    node->ended += !path->inherited;
    path->inherited = false;
    return --thread->depth;
}

int event_pop(const struct name *domain)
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

uint64_t event_range_start(const struct event *event)
{
    struct thread *thread = begin_event();
    if (!thread)
        return 0;
    struct path *path = paths_find(&thread->paths, thread->top, TRACE_UNIQUE, event);
    uint64_t id = path ? span_begin(&thread->spans, path) : 0;
    end();
    return id;
}

void event_range_end(const struct name *domain, uint64_t id)
{
    if (id && begin()) {
        span_end(domain, id);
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
    }
    end();
}

static bool begin_locked(int *saved_errno)
{
    if (!begin())
        return false;
    *saved_errno = errno;
    file_lock();
    return true;
}

static void end_locked(int saved_errno)
{
    file_unlock();
    errno = saved_errno;
    end();
}

const struct name *event_register(const char *text)
{
    int saved;
    if (!text || !begin_locked(&saved))
        return NULL;
    const struct name *name = name_intern(text);
    end_locked(saved);
    return name;
}

void event_name_category(const struct name *domain, uint32_t category, const char *text)
{
    int saved;
    if (text && begin_locked(&saved)) {
        name_category(domain, category, text);
        end_locked(saved);
    }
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
    self = NULL;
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
    clock_start();
    have_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    if (began)
        end();
}
