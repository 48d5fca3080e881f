#include "report/read/export.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "report/read/export_memory.h"
#include "report/read/export_window.h"
#include "report/read/progress.h"
#include "run/directory.h"
#include "run/nsys.h"

#include <stdlib.h>

struct open_range {
    struct node *node;
    struct range wanted;
    int64_t since, end;
    int64_t soonest; /* the first end, of this range and those around it */
};

struct thread {
    struct profile *part;
    const struct passage *window;
    bool is_main;
    uint64_t inside_ns;
    LIST(struct open_range) stack;
    LIST(struct open_span {
        struct node *node;
        int64_t end; /* of the last to end, where several are open */
    })
    spans;
};

struct counted_work {
    struct gpu_work work;
    uint64_t last_operation;
};

struct reader {
    struct profile *profile;
    const struct export_file *file;
    struct map works, thread_names, commands;
    strings command;
    uint64_t operations, unlaunched, captured_ns;

    const struct export_process *process; /* that is being read */
    size_t processes_in_file;
    struct passage window;
    LIST(struct thread *) threads;
    struct memory memory;
};

static struct profile *part_of(struct reader *reader, uint64_t tid, const char *name)
{
    return part_for(reader->profile,
                    (struct part){reader->process->rank, reader->process->pid, tid, name});
}

static struct thread *thread_for(struct reader *reader, struct export_thread *given)
{
    if (!given->data) {
        struct thread *thread = given->data = push(&reader->threads, NEW(struct thread));
        thread->part = part_of(reader, given->tid, given->name);
        thread->window = &reader->window;
        thread->is_main = given->tid == reader->process->pid;
        if (given->name && map_add(&reader->thread_names, given->name))
            push(&reader->profile->threads, given->name);
    }
    return given->data;
}

static struct node *innermost(const struct thread *thread)
{
    return thread->stack.count ? thread->stack.items[thread->stack.count - 1].node
                               : &thread->part->root;
}

static struct node *open_range(struct thread *thread, struct range wanted, int64_t now, int64_t end)
{
    struct node *node = profile_node(thread->part, innermost(thread), wanted);
    int64_t around =
        thread->stack.count ? thread->stack.items[thread->stack.count - 1].soonest : end;
    push(&thread->stack, {node, wanted, now, end, around < end ? around : end});
    return node;
}

/* Ranges nest per domain, so the next to end need not be the innermost. Those inside it then move
 * out, as they do in the recorder: a node's time must lie within its parent's. */
static void close_ranges(struct thread *thread, int64_t now)
{
    while (thread->stack.count && thread->stack.items[thread->stack.count - 1].soonest <= now) {
        size_t count = thread->stack.count;
        struct open_range *stack = thread->stack.items, *ending;
        int64_t end = stack[count - 1].soonest;
        do {
            ending = &stack[--thread->stack.count];
            add_time(ending->node, 0, ns_inside(thread->window, ending->since, end));
        } while (ending->end != end);
        thread->inside_ns += ending == stack ? ns_inside(thread->window, ending->since, end) : 0;
        while (++ending < stack + count)
            open_range(thread, ending->wanted, end, ending->end);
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
    push(&thread->spans, {node, end});
}

static void take_range(void *data, const struct export_event *event)
{
    struct reader *reader = data;
    const struct passage *window = &reader->window;
    bool is_call = begins_inside(window, event);
    if (!window->has_opened || (!is_call && event->start >= window->to_ns) ||
        is_window_marker(event))
        return;
    struct thread *thread = thread_for(reader, event->thread);
    close_ranges(thread, event->start);
    enum trace_kind kind = event->range.kind;
    uint64_t ns = (uint64_t)(event->end - event->start);
    struct node *node = kind == TRACE_SCOPED
                            ? open_range(thread, event->range, event->start, event->end)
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

static void add_cost(struct gpu_cost *cost, const struct export_event *event)
{
    cost->ns += (uint64_t)(event->end - event->start);
    cost->ops++;
}

/* Adds an operation's cost to the list, and returns false if the list has had that operation
 * already. */
static bool add_work(struct reader *reader, gpu_works *list, const char *name,
                     const struct export_event *event)
{
    void **slot = map_slot_by_numbers(&reader->works, "%p %p %p", (void *)list, (const void *)name,
                                      (const void *)event->device);
    struct counted_work *counted = *slot;
    if (!counted) {
        counted = *slot = NEW(struct counted_work);
        counted->work = (struct gpu_work){.name = name, .device = event->device};
        push(list, &counted->work);
    }
    if (counted->last_operation == reader->operations)
        return false;
    counted->last_operation = reader->operations;
    add_cost(&counted->work.cost, event);
    return true;
}

static void charge(struct reader *reader, struct node *node, const struct export_event *event)
{
    for (; node; node = node->whole) {
        add_cost(&node->cost.gpu, event);
        if (add_work(reader, &node->range->kernels, event->work, event))
            add_cost(&node->range->cost.gpu, event);
    }
}

static void take_work(void *data, const struct export_event *event)
{
    struct reader *reader = data;
    if (!begins_inside(&reader->window, event))
        return;
    reader->operations++;
    reader->unlaunched += !event->thread;
    struct thread *thread = event->thread ? thread_for(reader, event->thread) : NULL;
    bool is_inside = false;
    if (thread) {
        close_ranges(thread, event->launched);
        is_inside = thread->stack.count;
        each (open, thread->stack)
            charge(reader, open->node, event);
        each (span, thread->spans)
            if (span->end > event->launched) {
                charge(reader, span->node, event);
                is_inside = true;
            }
    }
    struct profile *part = thread                                   ? thread->part
                           : reader->profile->reading.by == BY_RANK ? part_of(reader, 0, NULL)
                                                                    : reader->profile;
    for (; part; part = part->whole) {
        add_cost(&part->gpu, event);
        add_work(reader, &part->devices, NULL, event);
        if (!is_inside)
            add_cost(&part->gpu_outside, event);
    }
}

static void enter_process(void *data, const struct export_process *process)
{
    struct reader *reader = data;
    reader->process = process;
    reader->window = passage_in(reader->file, reader->processes_in_file++);
    reader->profile->processes++;
    if (process->rank >= 0 && (size_t)process->rank >= reader->profile->ranks)
        reader->profile->ranks = (size_t)process->rank + 1;
    if (*process->name && map_add(&reader->commands, process->name))
        push(&reader->command, process->name);
}

/* Until the wall time is known, `outside_ns` holds the time inside. */
static void leave_process(void *data)
{
    struct reader *reader = data;
    struct profile *profile = reader->profile;
    each (at, reader->threads) {
        struct thread *thread = *at;
        close_ranges(thread, INT64_MAX);
        if (thread->part != profile && (thread->is_main || profile->reading.by == BY_THREAD))
            thread->part->outside_ns += thread->inside_ns;
        profile->outside_ns += thread->is_main && !reader->file->is_damaged ? thread->inside_ns : 0;
    }
    reader->threads.count = 0;
    keep_peaks(&reader->memory, profile, reader->process->rank);
    if (reader->file->rank < 0)
        profile_end_rank(profile, reader->process->rank);
}

static int by_gpu_time(const void *first, const void *second)
{
    const struct gpu_work *a = *(struct gpu_work *const *)first;
    const struct gpu_work *b = *(struct gpu_work *const *)second;
    if (a->cost.ns != b->cost.ns)
        return a->cost.ns > b->cost.ns ? -1 : 1;
    return a->name == b->name ? strverscmp(a->device, b->device) : strcmp(a->name, b->name);
}

static void sort_work(gpu_works list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof(struct gpu_work *), by_gpu_time);
}

static void finish_part(struct profile *part, uint64_t wall_ns, size_t main_threads)
{
    uint64_t inside_ns = part->outside_ns / (main_threads ? main_threads : 1);
    part->wall_ns = wall_ns;
    part->outside_ns = wall_ns > inside_ns ? wall_ns - inside_ns : 0;
    sort_work(part->devices);
    each (range, part->ranges)
        sort_work((*range)->kernels);
}

static void read_file_of_rank(struct reader *reader, struct export_file *file)
{
    struct profile *profile = reader->profile;
    reader->file = file;
    reader->processes_in_file = 0;
    struct capture capture = read_events(
        file, (struct export_listener){enter_process, take_range, take_work, leave_process, false},
        reader);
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
        if (rank >= 0 &&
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

bool read_exports(struct profile *profile, const char *path)
{
    if (is_directory(path) && !find_exports(profile, path))
        return false;
    if (!is_directory(path) && path_exists(path))
        add_export(profile, path, -1);
    passages windows = {0};
    if (!profile->exports.count || !cut_exports(profile, path, &windows))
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
    profile_finish(profile);
    return true;
}
