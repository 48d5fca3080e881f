#include "report/read/export.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "report/read/export_busy.h"
#include "report/read/export_memory.h"
#include "report/read/export_tallies.h"
#include "report/read/export_window.h"
#include "report/read/progress.h"
#include "run/directory.h"
#include "run/nsys.h"

#include <stdlib.h>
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

struct reader {
    struct profile *profile;
    struct export_file *file;
    struct map thread_names, commands;
    strings command;
    uint64_t unlaunched, captured_ns;
    struct tallies tallies;
    struct busy_times busy;

    struct process *process; /* that is being read, */
    int32_t rank;            /* with its rank */
    LIST(struct thread *) threads;
    struct memory memory;
};

static struct profile *part_of(struct reader *reader, const struct export_process *process,
                               uint64_t tid, const char *name)
{
    struct profile *part =
        part_for(reader->profile, (struct part){process->rank, process->pid, tid, name});
    part->part.pid = MIN(part->part.pid, process->pid);
    return part;
}

static struct process *process_for(struct reader *reader, struct export_process *given)
{
    if (!given->data) {
        struct process *process = given->data = NEW(struct process);
        *process =
            (struct process){.window = passage_of(reader->file, given), .ranged_until = INT64_MIN};
    }
    return given->data;
}

static struct thread *thread_for(struct reader *reader, const struct export_event *event)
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
static struct profile *part_with(struct reader *reader, const struct export_event *event)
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
static struct thread *active_thread(struct reader *reader, const struct export_event *event)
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
static void count_process(struct reader *reader, const struct export_process *process)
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

static uint64_t idle_ns_inside(struct reader *reader, int64_t start, int64_t end)
{
    const struct process *process = reader->process;
    return idle_ns_between(&reader->busy, &process->busy, MAX(start, process->window.from_ns),
                           MIN(end, process->window.to_ns));
}

static uint64_t idle_ns_among_work(struct reader *reader, int64_t start, int64_t end)
{
    const struct busy_process *busy = &reader->process->busy;
    return idle_ns_inside(reader, MAX(start, busy->first_start), MIN(end, busy->last_end));
}

/* Counts the idle time in no range up to a scoped range of a thread that launches GPU work. */
static void add_idle_outside(struct reader *reader, struct thread *thread, int64_t start,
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
static void close_ranges(struct reader *reader, struct thread *thread, int64_t now)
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
    struct reader *reader = data;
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
        add_call_times(node, (struct timing){1, ns, ns, ns});
    if (event->bytes)
        add_allocation(&reader->memory, event, (node->whole ? node->whole : node)->parent);
    else if (kind == TRACE_UNIQUE && !event->ends_elsewhere)
        open_span(thread, node, event->start, event->end);
}

/* Adds an operation or a CUDA call to the ranges that its thread is in at that time, and returns
 * whether there are any. The innermost of them is the one that began last. */
static bool charge_ranges(struct reader *reader, struct thread *thread, int64_t now,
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
    struct reader *reader = data;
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
    struct reader *reader = data;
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
    struct reader *reader = data;
    struct process *process = process_for(reader, event->process);
    add_busy_time(&reader->busy, &process->busy, event->start, event->end);
    if (event->thread)
        thread_for(reader, event)->launches = true;
    else
        process->has_unlaunched = true;
    if (begins_inside(&process->window, event))
        occupy_device(&reader->tallies, part_with(reader, event), event);
}

static void enter_process(void *data, const struct export_process *process)
{
    struct reader *reader = data;
    reader->process = process_for(reader, (struct export_process *)process);
    reader->rank = process->rank;
}

/* Until the wall time is known, `outside_ns` holds the time inside. */
static void leave_process(void *data)
{
    struct reader *reader = data;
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

static void finish_part(struct profile *part, uint64_t wall_ns, size_t main_threads)
{
    uint64_t inside_ns = part->outside_ns / (main_threads ? main_threads : 1);
    part->wall_ns = wall_ns;
    part->outside_ns = wall_ns > inside_ns ? wall_ns - inside_ns : 0;
}

static void read_file_of_rank(struct reader *reader, struct export_file *file)
{
    struct profile *profile = reader->profile;
    reader->file = file;
    reader->busy.file = file;
    struct export_listener listener = {enter_process,     take_range,
                                       take_work,         leave_process,
                                       .call = take_call, .execution = take_execution};
    struct capture capture = read_events(file, listener, reader);
    forget_busy_times(&reader->busy);
    profile->has_gpu |= capture.has_gpu;
    profile->wall_ns = capture.held_ns > profile->wall_ns ? capture.held_ns : profile->wall_ns;
    reader->captured_ns = capture.ns > reader->captured_ns ? capture.ns : reader->captured_ns;
    if (file->is_damaged)
        profile_problem(profile,
                        (struct problem){"truncated", "", as_utf8(base_name(file->path)), 1});
    if (file->is_damaged && file->rank >= 0)
        push(&profile->damaged_ranks, file->rank);
    if (file->rank >= 0 && (size_t)file->rank >= profile->ranks)
        profile->ranks = (size_t)file->rank + 1;
    profile_end_rank(profile, file->is_damaged ? -1 : file->rank);
}

static void add_export(struct profile *profile, const char *path, int32_t rank)
{
    *push(&profile->exports, NEW(struct export_file)) =
        (struct export_file){.path = path, .rank = rank};
}

static int by_rank(const void *first, const void *second)
{
    int32_t a = (*(struct export_file *const *)first)->rank;
    int32_t b = (*(struct export_file *const *)second)->rank;
    return (a > b) - (a < b);
}

/* Finds each rank's export, or its report where the export has been removed to save room. */
static bool find_exports(struct profile *profile, const char *directory)
{
    strings names = list_directory(directory);
    each (name, names) {
        int32_t rank = rank_of_capture(*name);
        if (rank >= 0 && !ends_with(*name, NSYS_STREAM_SUFFIX) &&
            !(is_nsys_report(*name) &&
              path_exists(format("%s" NSYS_EXPORT_SUFFIX, capture_stem(directory, rank)))))
            add_export(profile, path_from(directory, *name), rank);
    }
    if (!profile->exports.count)
        return true;
    qsort(profile->exports.items, profile->exports.count, sizeof(struct export_file *), by_rank);
    struct trace_index index;
    if (!open_trace(directory, &index))
        return false;
    profile->command = join(index.command, " ");
    profile->ranks = index.ranks;
    if (!index.ranks && profile->exports.count == 1)
        profile->exports.items[0]->rank = -1;
    return true;
}

static void add_notes(struct profile *profile, const struct reader *reader)
{
    if (!profile->window.label && profile->wall_ns < reader->captured_ns / 10 * 9)
        push(
            &profile->notes,
            format(
                "The wall time is that of the export's events, which are %.2g%% of nsys's capture.",
                100 * (double)profile->wall_ns / (double)reader->captured_ns));
    if (!profile->has_gpu)
        push(&profile->notes, "Nsight Systems saw no GPU work: the program ran none, or it was "
                              "profiled without -t cuda,nvtx.");
    else if (!profile->ranges.count)
        push(&profile->notes, "Nsight Systems saw no range: the program opened none, or it was "
                              "profiled without -t cuda,nvtx.");
    if (reader->unlaunched)
        push(&profile->notes,
             format("With no launch call in the export, and so outside any range: %s.",
                    counted(reader->unlaunched, "GPU operation")));
    size_t heard = profile->exports.items[0]->rank < 0 ? profile->ranks : profile->exports.count;
    if (heard < profile->ranks)
        push(&profile->notes, format("%s left no report, and so no time in the means.",
                                     counted(profile->ranks - heard, "rank")));
}

bool list_exports(struct profile *profile, const char *path)
{
    if (!is_directory(path) && path_exists(path))
        add_export(profile, path, -1);
    return !is_directory(path) || find_exports(profile, path);
}

bool read_exports(struct profile *profile, const char *path)
{
    passages windows = {0};
    if (!cut_exports(profile, path, &windows))
        return false;
    struct reader reader = {.profile = profile};
    each (file, profile->exports) {
        read_file_of_rank(&reader, *file);
        show_progress("reading", (uint64_t)(file - profile->exports.items), profile->exports.count);
    }
    end_progress();
    if (profile->exports.count == 1 && profile->exports.items[0]->is_damaged)
        return false;

    /* One rank's export, read alone, is no job. */
    bool is_job = profile->exports.items[0]->rank >= 0 || profile->processes > 1;
    profile->ranks = is_job && profile->ranks > 1 ? profile->ranks : 0;
    profile->command = profile->command ? profile->command : join(reader.command, ", ");
    profile->uses_cuda = profile->has_gpu;
    profile->wall_ns = profile->window.label ? window_ns(windows) : profile->wall_ns;
    finish_window(profile, windows);
    add_notes(profile, &reader);
    each (part, profile->parts)
        finish_part(*part, profile->wall_ns, 1);
    finish_part(profile, profile->wall_ns,
                profile->ranks ? rank_count(profile) : profile->processes);
    finish_tallies(profile);
    profile_finish(profile);
    return true;
}
