/* The events come in the order of the host's time, and each thread has a stack of the ranges that
 * it is in. A GPU operation comes at the time of its launch call, so it belongs to the ranges that
 * are then on that thread's stack, as a CUDA call does. A range is closed at its thread's first
 * event after its end. The GPU's busy times are all known before the first range, so its idle time
 * can be looked up then. */
#include "report/read/export_replay.h"

#include "report/read/export_window.h"

#include <sys/param.h>

struct open_range {
    struct node *node;
    struct range wanted;
    int64_t start, since, end; /* it has been on this node's path since the second */
    int64_t soonest;           /* the first end, of this range and those around it */
};

struct open_span {
    struct node *node;
    int64_t start, end; /* the last of each, where several are open */
};

struct process {
    struct passage window;
    struct busy_process busy;
    bool is_counted, has_unlaunched;
    int64_t ranged_until; /* the last end so far of a scoped range on a thread that launches */
};

struct thread {
    struct profile *part;
    struct process *process;
    bool is_main, is_listed, is_named;
    bool launches; /* GPU work, at some time */
    uint64_t inside_ns;
    int64_t ranged_until,
        calling_until; /* the last ends so far of a scoped range and a CUDA call */
    LIST(struct open_range) stack;
    LIST(struct open_span) spans;
};

static struct profile *part_of(struct export_reader *reader, const struct export_process *process,
                               uint64_t tid, const char *name)
{
    struct profile *part =
        part_for(reader->profile, (struct part){process->rank, process->pid, tid, name});
    part->part.pid = MIN(part->part.pid, process->pid);
    return part;
}

static struct process *process_for(struct export_reader *reader, struct export_process *given)
{
    if (!given->data) {
        struct process *process = given->data = NEW(struct process);
        *process =
            (struct process){.window = passage_of(reader->file, given), .ranged_until = INT64_MIN};
    }
    return given->data;
}

static struct thread *thread_for(struct export_reader *reader, const struct export_event *event)
{
    struct export_thread *given = event->thread;
    if (!given->data) {
        struct thread *thread = given->data = NEW(struct thread);
        *thread = (struct thread){.process = process_for(reader, event->process),
                                  .is_main = given->tid == event->process->pid,
                                  .ranged_until = INT64_MIN,
                                  .calling_until = INT64_MIN};
    }
    return given->data;
}

/* Gives the part that an event counts in. */
static struct profile *part_with(struct export_reader *reader, const struct export_event *event)
{
    if (!event->thread)
        return reader->profile->reading.by == BY_RANK ? part_of(reader, event->process, 0, NULL)
                                                      : reader->profile;
    struct thread *thread = thread_for(reader, event);
    if (!thread->part)
        thread->part = part_of(reader, event->process, event->thread->tid, event->thread->name);
    return thread->part;
}

/* Gives the thread of an event that counts, in the process that is being read. */
static struct thread *active_thread(struct export_reader *reader, const struct export_event *event)
{
    struct thread *thread = thread_for(reader, event);
    if (!thread->is_listed) {
        part_with(reader, event);
        push(&reader->threads, thread);
        thread->is_listed = true;
        thread->launches |= thread->is_main && thread->process->has_unlaunched;
    }
    if (!thread->is_named && !event->call) {
        thread->is_named = true;
        if (event->thread->name && map_add(&reader->thread_names, event->thread->name))
            push(&reader->profile->threads, event->thread->name);
    }
    return thread;
}

/* A process that only makes CUDA calls, as a launcher that counts the devices does, is none of the
 * run's processes. */
static void count_process(struct export_reader *reader, const struct export_process *process)
{
    if (reader->process->is_counted)
        return;
    reader->process->is_counted = true;
    reader->profile->processes++;
    if (process->rank >= 0 && (size_t)process->rank >= reader->profile->ranks)
        reader->profile->ranks = (size_t)process->rank + 1;
    if (*process->name && map_add(&reader->commands, process->name))
        push(&reader->command, process->name);
}

static uint64_t idle_ns_inside(struct export_reader *reader, int64_t start, int64_t end)
{
    const struct process *process = reader->process;
    return idle_ns_between(&reader->busy, &process->busy, MAX(start, process->window.from_ns),
                           MIN(end, process->window.to_ns));
}

static uint64_t idle_ns_among_work(struct export_reader *reader, int64_t start, int64_t end)
{
    const struct busy_process *busy = &reader->process->busy;
    return idle_ns_inside(reader, MAX(start, busy->first_start), MIN(end, busy->last_end));
}

/* Counts the idle time in no range up to a scoped range of a thread that launches GPU work. */
static void add_idle_outside(struct export_reader *reader, struct thread *thread, int64_t start,
                             int64_t end)
{
    struct profile *profile = reader->profile;
    struct process *process = thread->process;
    uint64_t ns = idle_ns_among_work(reader, process->ranged_until, start);
    profile->idle_outside_ns += ns;
    if (profile->reading.by)
        thread->part->idle_outside_ns +=
            profile->reading.by == BY_RANK
                ? ns
                : idle_ns_among_work(reader, thread->ranged_until, start);
    process->ranged_until = MAX(process->ranged_until, end);
    thread->ranged_until = MAX(thread->ranged_until, end);
}

/* A range is closed before the one around it, so that one's own time wraps below 0 meanwhile. */
static void add_idle(const struct thread *thread, struct node *node, uint64_t ns)
{
    for (uint64_t own_ns = thread->launches ? ns : 0; node; node = node->whole) {
        node->cost.idle_ns += ns;
        node->cost.own_idle_ns += own_ns;
        node->parent->cost.own_idle_ns -= node->parent->range ? own_ns : 0;
    }
}

static struct node *innermost(const struct thread *thread)
{
    return thread->stack.count ? thread->stack.items[thread->stack.count - 1].node
                               : &thread->part->root;
}

static struct node *open_range(struct thread *thread, struct range wanted, int64_t start,
                               int64_t now, int64_t end)
{
    struct node *node = profile_node(thread->part, innermost(thread), wanted);
    int64_t around =
        thread->stack.count ? thread->stack.items[thread->stack.count - 1].soonest : end;
    push(&thread->stack, {node, wanted, start, now, end, around < end ? around : end});
    return node;
}

/* Ranges nest per domain, so the next to end need not be the innermost. Those inside it then move
 * out, as they do in the recorder: a node's time must lie within its parent's. */
static void close_ranges(struct export_reader *reader, struct thread *thread, int64_t now)
{
    const struct passage *window = &thread->process->window;
    while (thread->stack.count && thread->stack.items[thread->stack.count - 1].soonest <= now) {
        size_t count = thread->stack.count;
        struct open_range *stack = thread->stack.items, *ending;
        int64_t end = stack[count - 1].soonest;
        do {
            ending = &stack[--thread->stack.count];
            add_time(ending->node, 0, ns_inside(window, ending->since, end));
            add_idle(thread, ending->node, idle_ns_inside(reader, ending->since, end));
        } while (ending->end != end);
        thread->inside_ns += ending == stack ? ns_inside(window, ending->since, end) : 0;
        while (++ending < stack + count)
            open_range(thread, ending->wanted, ending->start, end, ending->end);
    }
}

static void open_span(struct thread *thread, struct node *node, int64_t now, int64_t end)
{
    size_t kept = 0;
    each (span, thread->spans)
        if (span->node == node)
            end = span->end > end ? span->end : end;
        else if (span->end > now)
            thread->spans.items[kept++] = *span;
    thread->spans.count = kept;
    push(&thread->spans, {node, now, end});
}

static void take_range(void *data, const struct export_event *event)
{
    struct export_reader *reader = data;
    const struct passage *window = &reader->process->window;
    count_process(reader, event->process);
    bool is_call = begins_inside(window, event);
    if (!window->has_opened || (!is_call && event->start >= window->to_ns) ||
        is_window_marker(event))
        return;
    struct thread *thread = active_thread(reader, event);
    close_ranges(reader, thread, event->start);
    enum trace_kind kind = event->range.kind;
    if (kind == TRACE_SCOPED && thread->launches)
        add_idle_outside(reader, thread, event->start, event->end);
    uint64_t ns = (uint64_t)(event->end - event->start);
    struct node *node =
        kind == TRACE_SCOPED
            ? open_range(thread, event->range, event->start, event->start, event->end)
            : profile_node(thread->part, innermost(thread), event->range);
    add_time(node, is_call, kind == TRACE_UNIQUE ? ns_inside(window, event->start, event->end) : 0);
    bool is_over = !is_call && !event->is_unclosed && event->end <= window->from_ns;
    if (is_over)
        return;
    if (event->is_unclosed && !window->has_closed)
        profile_problem(reader->profile,
                        (struct problem){"unclosed", node->range->domain, node->range->label, 1});
    else if (kind != TRACE_MARK && !event->is_unclosed && event->end <= window->to_ns)
        add_call_times(node, (struct timing){1, ns, ns, ns}, event->range.label);
    if (event->bytes)
        add_allocation(&reader->memory, event, (node->whole ? node->whole : node)->parent);
    else if (kind == TRACE_UNIQUE && !event->ends_elsewhere)
        open_span(thread, node, event->start, event->end);
}

/* Adds an operation or a CUDA call to the ranges that its thread is in at that time, and returns
 * whether there are any. The innermost of them is the one that began last. */
static bool charge_ranges(struct export_reader *reader, struct thread *thread, int64_t now,
                          const struct export_event *event, bool can_be_own)
{
    close_ranges(reader, thread, now);
    struct node *last = thread->stack.count ? innermost(thread) : NULL;
    int64_t last_start = last ? thread->stack.items[thread->stack.count - 1].start : INT64_MIN;
    each (span, thread->spans)
        if (span->end > now && span->start >= last_start) {
            last = span->node;
            last_start = span->start;
        }
    each (open, thread->stack)
        charge_range(&reader->tallies, open->node, event, can_be_own && open->node == last);
    each (span, thread->spans)
        if (span->end > now)
            charge_range(&reader->tallies, span->node, event, can_be_own && span->node == last);
    return last;
}

static void take_work(void *data, const struct export_event *event)
{
    struct export_reader *reader = data;
    count_process(reader, event->process);
    if (!begins_inside(&reader->process->window, event))
        return;
    reader->unlaunched += !event->thread;
    bool is_inside = event->thread && charge_ranges(reader, active_thread(reader, event),
                                                    event->launched, event, true);
    charge_run(&reader->tallies, part_with(reader, event), event, !is_inside);
}

/* The runtime's call may make one of the driver's, and the two then share one wait. */
static void take_call(void *data, const struct export_event *event)
{
    struct export_reader *reader = data;
    if (!begins_inside(&reader->process->window, event))
        return;
    struct thread *thread = active_thread(reader, event);
    bool is_outermost = event->start >= thread->calling_until;
    thread->calling_until = MAX(thread->calling_until, event->end);
    bool is_inside = charge_ranges(reader, thread, event->start, event, is_outermost);
    charge_run(&reader->tallies, thread->part, event, is_outermost && !is_inside);
}

/* Work that was launched before the window is none of its work, but still keeps the GPU busy. */
static void take_execution(void *data, const struct export_event *event)
{
    struct export_reader *reader = data;
    struct process *process = process_for(reader, event->process);
    add_busy_time(&reader->busy, &process->busy, event->start, event->end);
    if (event->thread)
        thread_for(reader, event)->launches = true;
    else
        process->has_unlaunched = true;
    if (begins_inside(&process->window, event))
        occupy_device(&reader->tallies, part_with(reader, event), event);
}

static void enter_process(void *data, struct export_process *process)
{
    struct export_reader *reader = data;
    reader->process = process_for(reader, process);
    reader->rank = process->rank;
}

static void leave_process(void *data)
{
    struct export_reader *reader = data;
    struct profile *profile = reader->profile;
    each (at, reader->threads) {
        struct thread *thread = *at;
        close_ranges(reader, thread, INT64_MAX);
        if (thread->part != profile && (thread->is_main || profile->reading.by == BY_THREAD))
            thread->part->outside_ns += thread->inside_ns;
        profile->outside_ns += thread->is_main && !reader->file->is_damaged ? thread->inside_ns : 0;
    }
    each (thread, reader->threads)
        if ((*thread)->launches)
            add_idle_outside(reader, *thread, INT64_MAX, INT64_MAX);
    profile->idle_outside_ns +=
        idle_ns_among_work(reader, reader->process->ranged_until, INT64_MAX);
    reader->threads.count = 0;
    keep_peaks(&reader->memory, profile, reader->rank);
    if (reader->file->rank < 0)
        profile_end_rank(profile, reader->rank);
}

struct capture replay_export(struct export_reader *reader, struct export_file *file)
{
    reader->file = file;
    reader->busy.file = file;
    struct export_listener listener = {enter_process,     take_range,
                                       take_work,         leave_process,
                                       .call = take_call, .execution = take_execution};
    struct capture capture = read_events(file, listener, reader);
    forget_busy_times(&reader->busy);
    return capture;
}
