#include "events.h"

#include "costs.h"
#include "file.h"
#include "problems.h"
#include "threads.h"
#include "window.h"

#include <errno.h>

enum { NOT_TRACKED = -2, NOTHING_OPEN = -1 };

static bool gave_timestamps;

static inline void enter_path(struct thread *thread, struct path *path, bool is_call, uint64_t now)
{
    path->below = thread->top;
    thread->top = path;
    path->node->latest = now;
    SIGNAL_FENCE(); /* a kill between the two must not leave an open range with an old start */
    path->node->begun += is_call;
}

static uint64_t start_of(const struct path *path, const struct path *moved_from)
{
    return path->origin == BEGAN_HERE || moved_from ? clock_ticks() : file_fork_ticks();
}

static bool was_throttled(const struct path *path)
{
    return path->extra && path->extra->counted;
}

/* Most events have no throttled children to look at. */
static inline void look_at_counts(struct thread *thread, struct path *path, struct path *other,
                                  uint64_t now)
{
    if (UNLIKELY(path->told.watched || (other && other->told.watched)))
        extras_look(thread, path, other, now);
}

/* No window can start with a throttled call, so the look that it needs stays out of its time. */
__attribute__((always_inline)) static inline void enter_with_timeline(struct thread *thread,
                                                                      struct path *path,
                                                                      const struct event *event,
                                                                      const struct path *moved_from)
{
    struct timeline *timeline = &thread->timeline;
    struct path *caller = thread->top;
    bool is_throttled = was_throttled(path);
    if (is_throttled && path->told.watched)
        extras_look(thread, path, NULL, clock_ticks());
    uint64_t now = start_of(path, moved_from);
    timeline_begin_change(timeline, caller);
    if (moved_from)
        timeline_add(timeline, TRACE_MOVE, path->offset, now, moved_from->offset, NULL);
    else
        timeline_add(timeline, TRACE_PUSH, path->offset, now, 0, &event->payload);
    enter_path(thread, path, path->origin == BEGAN_HERE, now);
    timeline_end_change(timeline);
    if (!is_throttled)
        look_at_counts(thread, path, caller, now);
}

/* Before a scoped call of the window's label reads the clock. */
static void count_window_call(struct thread *thread, struct path *path)
{
    path->ends_window =
        thread->timeline.is_rehearsed ? window_rehearse_call() : window_count_call();
    costs_note_window_call(&thread->paths, path);
}

/* Inlined, so that a plain push tests nothing about forks and moves. */
__attribute__((always_inline)) static inline struct path *open_path(struct thread *thread,
                                                                    struct event *event,
                                                                    enum origin origin,
                                                                    const struct path *moved_from)
{
    struct path *path =
        thread->lost ? NULL : paths_find(&thread->paths, thread->top, TRACE_SCOPED, event);
    if (UNLIKELY(!path)) {
        thread->lost++;
        return NULL;
    }
    if (path->is_window)
        thread->top->window_child = path;
    path->origin = origin;
    path->ends_window = moved_from && moved_from->ends_window;
    path->earlier_ticks = moved_from ? moved_from->earlier_ticks : 0;
    if (path->is_window && origin == BEGAN_HERE)
        count_window_call(thread, path);
    if (timeline_wanted)
        enter_with_timeline(thread, path, event, moved_from);
    else
        enter_path(thread, path, origin == BEGAN_HERE, start_of(path, moved_from));
    if (origin != BEGAN_HERE)
        window_note_inherited(path);
    if (origin != BEGAN_HERE && !path->below->node && thread->paths.owner)
        thread->paths.owner->inherited_since = path->node->latest;
    return path;
}

/* Opens the ranges from `innermost` down to just above `end` again, on the thread's present stack.
 * They get time there, but no call. A child of fork goes on so inside its parent's. */
static void open_again(struct thread *thread, struct path *innermost, const struct path *end,
                       bool is_move)
{
    struct path *outermost = NULL;
    for (struct path *path = innermost, *below; path->node && path != end; path = below) {
        below = path->below;
        path->below = outermost;
        outermost = path;
    }
    for (struct path *old = outermost, *next; old; old = next) {
        next = old->below;
        enum origin origin =
            is_move && old->origin != BEGAN_BEFORE_FORK ? BEGAN_BEFORE_MOVE : BEGAN_BEFORE_FORK;
        old->origin = BEGAN_HERE;
        open_path(thread, &(struct event){.domain = old->domain, .registered = old->name}, origin,
                  is_move ? old : NULL);
        old->ends_window = false;
    }
}

__attribute__((noinline)) static struct thread *adopt_thread(void)
{
    int saved = errno;
    struct local *local = own();
    struct thread *self = threads_adopt();
    if (self && local->open_at_fork) {
        open_again(self, local->open_at_fork, NULL, false);
        local->open_at_fork = NULL;
    }
    errno = saved;
    return self;
}

/* Null if the event is to be ignored; otherwise end() must follow. */
static inline struct thread *begin_event(uintptr_t position)
{
    if (!begin(position)) {
        file_set_flag(TRACE_INTERRUPTED);
        return NULL;
    }
    struct thread *thread = LIKELY(own()->self) ? own()->self : adopt_thread();
    if (UNLIKELY(!thread))
        end();
    return thread;
}

int event_push(struct event *event)
{
    struct thread *thread = begin_event(event->position);
    if (!thread)
        return NOT_TRACKED;
    struct path *path = open_path(thread, event, BEGAN_HERE, NULL);
    end();
    return path ? path->level : NOT_TRACKED;
}

static inline int enter_quickly(struct local *local, struct path *path)
{
    enter_path(local->quick, path, true, clock_counter());
    end_quickly(local);
    return path->level;
}

/* paths_known leaves out a path with the window's label, whose calls must be counted. */
__attribute__((noinline)) static int push_unknown(const struct name *domain, const void *given,
                                                  const struct name *name, push_function *otherwise,
                                                  struct local *local)
{
    struct path *path = local->quick->top->window_child;
    if (!path_is(path, TRACE_SCOPED, domain, name)) {
        end_quickly(local);
        return otherwise(domain, given);
    }
    count_window_call(local->quick, path);
    return enter_quickly(local, path);
}

/* Out of line, so that a push of the recent path saves no registers. */
__attribute__((noinline)) static int push_other(const struct name *domain, const void *given,
                                                const struct name *name, push_function *otherwise,
                                                struct local *local)
{
    struct path *path = paths_known(&local->quick->paths, local->quick->top, domain, name);
    if (UNLIKELY(!path))
        return push_unknown(domain, given, name, otherwise, local);
    /* Thousands of paths do not fit in the processor's nearer caches. This fetches what the pop
     * and the next push will want while the call runs. */
    __builtin_prefetch(times_likely_record(path->times, path->last_call->ticks));
    __builtin_prefetch(path->follower);
    __builtin_prefetch((const void *)((uintptr_t)path->follower + offsetof(struct path, origin)));
    return enter_quickly(local, path);
}

int event_push_again(const struct name *domain, const void *given, const struct name *name,
                     uintptr_t position, push_function *otherwise)
{
    struct local *local = begin_quickly(position);
    if (UNLIKELY(!local))
        return otherwise(domain, given);
    struct path *path = local->quick->top->recent;
    if (UNLIKELY(!path_is(path, TRACE_SCOPED, domain, name)))
        return push_other(domain, given, name, otherwise, local);
    return enter_quickly(local, path);
}

int event_push_text_again(const struct name *domain, const void *given, const char *text,
                          uintptr_t position, push_function *otherwise)
{
    struct local *local = begin_quickly(position);
    if (UNLIKELY(!local))
        return otherwise(domain, given);
    const struct name *name = paths_likely_name(local->quick->top, text);
    struct path *path = local->quick->top->recent;
    if (path_is(path, TRACE_SCOPED, domain, name))
        return enter_quickly(local, path);
    if (name)
        return push_other(domain, given, name, otherwise, local);
    end_quickly(local);
    return otherwise(domain, given);
}

/* Gives the ticks of the whole call so far. */
static inline uint64_t leave_node(const struct path *path, uint64_t now)
{
    struct trace_node *node = path->node;
    uint64_t ticks = clock_between(node->latest, now);
    node->ticks += ticks;
    node->latest = now;
    node->ended += path->origin == BEGAN_HERE;
    return path->origin == BEGAN_HERE ? ticks : ticks + path->earlier_ticks;
}

/* A call that began before a fork is the parent's to time. */
static void end_call(struct path *path, uint64_t now)
{
    uint64_t ticks = leave_node(path, now);
    if (path->origin != BEGAN_BEFORE_FORK)
        times_add_own(path->times, ticks, false);
    path->origin = BEGAN_HERE;
}

/* The root if the domain has no open range. */
static struct path *innermost_of(const struct thread *thread, const struct name *domain)
{
    struct path *path = thread->top;
    while (path->node && path->domain != domain)
        path = path->below;
    return path;
}

/* The start of the innermost range, or the last event inside it. */
static uint64_t last_sign_of_life(const struct thread *thread)
{
    const struct path *inner = thread->top->recent;
    uint64_t start = thread->top->node->latest;
    return inner && inner->node->latest > start ? inner->node->latest : start;
}

int event_depth(const struct name *domain, const char *label)
{
    const struct thread *thread = own()->self;
    if (!thread || thread->lost)
        return -1;
    const struct path *path = innermost_of(thread, domain);
    if (!path->node)
        return 0;
    return strncmp(path->label, label, strlen(label)) == 0 ? path->level + 1 : -1;
}

/* The name may have values after the label. */
void event_unreturned(const struct name *domain, const char *label, bool was_left)
{
    int saved;
    if (!event_aside_begin(&saved))
        return;
    const struct thread *thread = own()->self;
    struct path *path = thread && !thread->lost ? innermost_of(thread, domain) : NULL;
    if (path && path->node && path->origin != BEGAN_BEFORE_FORK &&
        strncmp(path->label, label, strlen(label)) == 0) {
        problem_count(was_left ? TRACE_ABANDONED : TRACE_UNCLOSED, domain,
                      *label ? label : path->label);
        if (was_left && path->origin == BEGAN_HERE)
            path->origin = LEFT_UNSEEN;
    }
    event_aside_end(saved);
}

/* Ranges nest per domain, so the one to end need not be the innermost. Those inside it then move
 * out: a node's time must lie within its parent's. */
static int close_path(struct thread *thread, const struct name *domain,
                      const struct payload *payload, uint64_t now)
{
    struct path *innermost = thread->top, *path = innermost_of(thread, domain);
    if (UNLIKELY(!path->node)) {
        problem_count(TRACE_UNMATCHED_POP, domain, "");
        return NOTHING_OPEN;
    }
    if (UNLIKELY(path->origin == LEFT_UNSEEN)) {
        path->origin = BEGAN_HERE;
        now = last_sign_of_life(thread);
    }
    if (payload)
        payload_check_end(payload, path->label, path->node->color);
    timeline_begin_change(&thread->timeline, innermost);
    if (timeline_wanted)
        timeline_add(&thread->timeline, path == innermost ? TRACE_POP : TRACE_POP_CROSSING,
                     path->offset, now, 0, payload);
    for (; thread->top != path; thread->top = thread->top->below)
        thread->top->earlier_ticks = leave_node(thread->top, now);
    thread->top = path->below;
    timeline_end_change(&thread->timeline);
    if (path->origin != BEGAN_HERE && !path->below->node && thread->paths.owner)
        thread->paths.owner->inherited_since = 0;
    end_call(path, now);
    look_at_counts(thread, innermost, was_throttled(path) ? NULL : thread->top, now);
    bool ends_window = path->ends_window;
    path->ends_window = false;
    open_again(thread, innermost, path, true);
    if (ends_window)
        window_close();
    return path->level;
}

__attribute__((noinline)) int event_pop_with(const struct name *domain,
                                             const struct payload *payload, uintptr_t position)
{
    uint64_t now = clock_ticks();
    struct thread *thread = begin_event(position);
    if (!thread)
        return NOT_TRACKED;
    int depth = NOT_TRACKED;
    if (UNLIKELY(thread->lost))
        thread->lost--;
    else
        depth = close_path(thread, domain, payload, now);
    end();
    return depth;
}

/* Out of line, so that the fast path saves no registers. */
__attribute__((noinline)) static int end_unusual_call(struct local *local, struct path *path,
                                                      uint64_t now)
{
    end_call(path, now);
    end_quickly(local);
    return path->level;
}

int event_pop(const struct name *domain, uintptr_t position)
{
    struct local *local = begin_quickly(position);
    if (UNLIKELY(!local))
        return event_pop_with(domain, NULL, position);
    struct thread *thread = local->quick;
    struct path *path = thread->top;
    if (UNLIKELY(path->domain != domain || path->origin != BEGAN_HERE || path->ends_window)) {
        end_quickly(local);
        return event_pop_with(domain, NULL, position);
    }
    thread->top = path->below;
    struct trace_node *node = path->node;
    struct times *times = path->times;
    struct trace_last_call *last = path->last_call;
    uint64_t before = last->ticks;
    SIGNAL_FENCE(); /* times_add_own, with its loads ahead of the clock, where they cost nothing */
    uint64_t now = clock_counter(), ticks;
    if (UNLIKELY(__builtin_sub_overflow(now, node->latest, &ticks)) ||
        UNLIKELY(!times_add_quickly(times, before, false)))
        return end_unusual_call(local, path, now);
    last->ticks = ticks;
    node->ticks += ticks;
    node->latest = now;
    SIGNAL_FENCE(); /* or gcc joins the two sums in a vector, which takes longer */
    node->ended++;
    end_quickly(local);
    return path->level;
}

uint64_t event_range_start(struct event *event)
{
    struct thread *thread = begin_event(event->position);
    if (!thread)
        return 0;
    struct path *path = paths_find(&thread->paths, thread->top, TRACE_UNIQUE, event);
    bool ends_window = path && path->is_window && window_count_call();
    uint64_t now = clock_ticks();
    uint64_t id =
        path ? span_begin(&thread->spans, &thread->timeline, path, &event->payload, now) : 0;
    look_at_counts(thread, thread->top, NULL, now);
    if (ends_window)
        window_close_with(id);
    end();
    return id;
}

void event_range_end(const struct name *domain, uint64_t id, const struct payload *payload,
                     uintptr_t position)
{
    struct thread *thread = id ? begin_event(position) : NULL;
    if (thread) {
        uint64_t now = clock_ticks();
        span_end(&thread->spans, &thread->timeline, domain, id, payload, now);
        look_at_counts(thread, thread->top, NULL, now);
        window_note_end(id);
        end();
    }
}

static void count_mark(struct thread *thread, struct path *path, const struct payload *payload,
                       uint64_t ticks)
{
    path->node->latest = ticks;
    path->node->ended = ++path->node->begun;
    if (timeline_wanted)
        timeline_add(&thread->timeline, TRACE_INSTANT, path->offset, ticks, 0, payload);
}

void event_mark(struct event *event)
{
    struct thread *thread = begin_event(event->position);
    if (!thread)
        return;
    struct path *path = paths_find(&thread->paths, thread->top, TRACE_MARK, event);
    bool ends_window = path && path->is_window && window_count_call();
    uint64_t now = clock_ticks();
    if (path)
        count_mark(thread, path, &event->payload, now);
    look_at_counts(thread, thread->top, NULL, now);
    if (ends_window)
        window_close();
    end();
}

/* The timeline starts when the file is made, so that must come first. */
uint64_t event_timestamp(void)
{
    int saved;
    if (!file_exists() && event_aside_begin(&saved)) {
        file_start();
        event_aside_end(saved);
    }
    if (!LOAD(gave_timestamps))
        STORE(gave_timestamps, true);
    return clock_ticks();
}

/* A schema need not name its clock, so the times must be ones that the recorder can have given. */
static bool are_own_times(uint64_t first, uint64_t last)
{
    return LOAD(gave_timestamps) && first >= file_start_ticks() && first <= last &&
           last <= clock_ticks();
}

void event_submit(struct event *event)
{
    struct thread *thread = begin_event(event->position);
    if (!thread)
        return;
    struct description given;
    payload_describe(&event->payload, &given);
    bool is_range = given.begin || given.end;
    uint64_t first = is_range ? given.begin : given.instant, last = is_range ? given.end : first;
    struct path *path = NULL;
    if (!first || !last)
        problem_count(TRACE_IGNORED, event->domain,
                      "a deferred event that is no whole range or mark");
    else if (given.has_other_clock || !are_own_times(first, last))
        problem_count(TRACE_IGNORED, event->domain,
                      "a deferred event not timed by nvtxTimestampGet");
    else
        path = paths_find(&thread->paths, &thread->paths.root, is_range ? TRACE_UNIQUE : TRACE_MARK,
                          event);
    if (path && is_range) {
        uint64_t id = span_begin(&thread->spans, &thread->timeline, path, &event->payload, first);
        if (id)
            span_end(&thread->spans, &thread->timeline, event->domain, id, NULL, last);
    } else if (path) {
        count_mark(thread, path, &event->payload, first);
    }
    end();
}
