#include "report/read.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "report/directory.h"
#include "report/overhead.h"
#include "report/progress.h"

#include <inttypes.h>
#include <stdlib.h>

struct open_node {
    struct node *node;
    uint64_t since, count; /* of several unique ranges, since the last began */
};

struct reader {
    struct profile *profile;
    struct map spaces, threads;
    uint32_t flags; /* of any process */
    size_t job_size;
    uint64_t recorded_ns; /* from each process's first event to its last */

    /* Of the process that is being read. */
    struct process {
        const struct trace_header *header;
        offset_table nodes, spaces;
        uint64_t last_ticks;
        LIST(struct open_node) open;
        struct map calls_by_thread;
        uint64_t calls, busiest_calls;
        struct map unnamed; /* "number domain", to the ranges whose category had no name yet */
    } process;
};

static const char *category_key(uint32_t number, const char *domain)
{
    return format("%" PRIu32 " %s", number, domain);
}

static void note_category(struct process *process, struct range *range, uint32_t number)
{
    if (!number || *range->category)
        return;
    void **slot = map_slot(&process->unnamed, category_key(number, range->domain));
    *slot = *slot ? *slot : NEW(range_list);
    push((range_list *)*slot, range);
    range->category = format("%" PRIu32, number);
}

/* What a call takes to record, with its way in. docs/performance.md has the measurements. */
enum { CALL_NS = 50, TIMELINE_CALL_NS = 120 };

static void count_calls(struct process *process, struct range *range,
                        const struct trace_node *record)
{
    range->overhead_ns +=
        record->begun * (process->header->flags & TRACE_HAS_TIMELINE ? TIMELINE_CALL_NS : CALL_NS);
    void **slot = map_slot(&process->calls_by_thread, format("%" PRIu32, record->thread));
    uint64_t *calls = *slot = *slot ? *slot : NEW(uint64_t);
    process->calls += record->begun;
    if ((*calls += record->begun) > process->busiest_calls)
        process->busiest_calls = *calls;
}

static uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    double result = (double)value * (double)numerator / (double)denominator;
    return result < (double)INT64_MAX ? (uint64_t)result : INT64_MAX;
}

static bool read_node(struct reader *reader, const struct trace_node *record, uint64_t offset)
{
    struct process *process = &reader->process;
    struct profile *profile = reader->profile;
    const char *text[3];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)) ||
        record->kind > TRACE_MARK)
        return false;
    struct node *parent =
        record->parent ? find_by_offset(process->nodes, record->parent) : &profile->root;
    if (!parent || (parent->range && parent->range->kind != TRACE_SCOPED))
        return false;
    struct node *node = profile_node(
        profile, parent,
        (struct range){
            .domain = text[0], .label = text[1], .category = text[2], .kind = record->kind});
    push(&process->nodes, {offset, node});
    note_category(process, node->range, record->category);
    count_calls(process, node->range, record);
    add_time(node, record->begun, to_ns(process->header, record->ticks));
    if (record->latest > process->last_ticks)
        process->last_ticks = record->latest;
    if (record->begun > record->ended) {
        profile_problem(
            profile, (struct problem){"unclosed", text[0], text[1], record->begun - record->ended});
        push(&process->open, {node, record->latest, record->begun - record->ended});
    }
    return true;
}

static bool read_problem(struct reader *reader, const struct trace_problem *record)
{
    static const char *const kinds[] = {"unmatched_pop", "unknown_end", "wrong_domain", "ignored"};
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    if (record->kind < COUNT(kinds))
        profile_problem(reader->profile,
                        (struct problem){kinds[record->kind], text[0], text[1], record->count});
    return true;
}

static bool read_space(struct reader *reader, const struct trace_space *record, uint64_t offset)
{
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    struct space *space = NEW(struct space);
    *space = (struct space){text[0], text[1], record->peak, reader->process.header->rank, {0}};
    push(&reader->process.spaces, {offset, space});
    void **slot = map_slot(&reader->spaces, format("%zu %s%s", strlen(text[0]), text[0], text[1]));
    if (!*slot) {
        *slot = NEW(size_t);
        *(size_t *)*slot = reader->profile->spaces.count;
        push(&reader->profile->spaces, space);
    }
    struct space **highest = &reader->profile->spaces.items[*(size_t *)*slot];
    if (space->peak_bytes > (*highest)->peak_bytes)
        *highest = space;
    return true;
}

static bool read_holder(struct reader *reader, const struct trace_holder *record)
{
    const struct node *node = find_by_offset(reader->process.nodes, record->node);
    struct space *space = find_by_offset(reader->process.spaces, record->space);
    if (!node || !space)
        return false;
    uint64_t bytes = record->peak == space->peak_bytes ? record->at_peak : record->bytes;
    if (bytes)
        push(&space->at_peak, {node->parent, bytes});
    return true;
}

static bool read_name(struct reader *reader, const struct trace_name *record)
{
    const char *text[2];
    if (!read_strings(&record->record, sizeof *record, text, COUNT(text)))
        return false;
    if (record->record.type == TRACE_THREAD && map_add(&reader->threads, text[1]))
        push(&reader->profile->threads, text[1]);
    const range_list *ranges =
        map_get(&reader->process.unnamed, category_key(record->number, text[0]));
    if (record->record.type == TRACE_CATEGORY && ranges)
        each (range, *ranges)
            (*range)->category = text[1];
    return true;
}

static bool read_record(void *data, const struct trace_record *record, uint64_t offset)
{
    switch (record->type) {
    case TRACE_NODE:
        return read_node(data, (const void *)record, offset);
    case TRACE_PROBLEM:
        return read_problem(data, (const void *)record);
    case TRACE_SPACE:
        return read_space(data, (const void *)record, offset);
    case TRACE_HOLDER:
        return read_holder(data, (const void *)record);
    case TRACE_JOB:
        ((struct reader *)data)->job_size = ((const struct trace_name *)record)->number;
        return true;
    case TRACE_THREAD:
    case TRACE_CATEGORY:
        return read_name(data, (const void *)record);
    default:
        return true;
    }
}

static void read_process(struct reader *reader, const struct process_file *file)
{
    struct profile *profile = reader->profile;
    const struct trace_header *header = &file->header;
    struct process *process = &reader->process;
    process->nodes.count = 0;
    *process = (struct process){header, process->nodes, .last_ticks = header->exit_ticks};
    bool whole = !file->is_blank && read_records(file, false, read_record, reader);
    if (!whole && !file->is_blank)
        error_at((struct place){.file = file->path},
                 "this file is damaged or cut short; only its first part is reported");
    if (!whole || (header->flags & TRACE_TRUNCATED))
        profile_problem(profile, (struct problem){"truncated", "",
                                                  whole ? "" : as_utf8(base_name(file->path)), 1});
    reader->flags |= header->flags;

    /* What was open lasted at least until the process's last sign of life. */
    each (open, process->open)
        add_time(open->node, 0, open->count * to_ns(header, process->last_ticks - open->since));
    profile->processes += !file->is_blank;
    if (process->busiest_calls && process->last_ticks > header->start_ticks) {
        uint64_t ns = to_ns(header, process->last_ticks - header->start_ticks);
        reader->recorded_ns += ns;
        profile->run_ns += scaled(ns, process->calls, process->busiest_calls);
    }
    if (header->peak_rss_bytes > profile->peak_rss_bytes)
        profile->peak_rss_bytes = header->peak_rss_bytes;
}

static void add_notes(struct profile *profile, uint32_t flags, size_t silent_ranks)
{
    if (silent_ranks)
        push(&profile->notes, format("%s left no range, and so no time in the means.",
                                     counted(silent_ranks, "rank")));
    if (flags & TRACE_INTERRUPTED)
        push(&profile->notes, "Some events are missing: they came from a signal handler or a "
                              "wrapped call while the recorder was at work on another.");
    if (flags & TRACE_UNSTEADY_CLOCK)
        push(&profile->notes,
             "The processor's clock jumped or changed its rate, as when a machine "
             "is suspended or migrated. Counts are right, but some times are not.");
    if (flags & TRACE_NAMES_CAPPED) {
        profile_problem(profile, (struct problem){"truncated", "", "names made at run time", 1});
        push(&profile->notes, "Names made at run time were capped. Later ones are merged, "
                              "with # for their numbers, or as (other names).");
    }
    if (profile->uses_cuda && profile->ranges.count)
        push(&profile->notes,
             "A GPU call returns before its work is done. For the GPU's time, use\n"
             "nsys profile -t cuda,nvtx");
}

void read_trace(struct profile *profile, const char *directory)
{
    struct reader reader = {.profile = profile};
    struct trace_index index = open_trace(directory);
    profile->uses_cuda = index.uses_cuda;
    profile->command = join(index.command, " ");
    profile->files = find_processes(directory);
    reader.job_size = index.ranks;
    size_t heard = 0;
    each (file, profile->files) {
        read_process(&reader, file);
        int32_t rank = file->header.rank;
        if (reader.job_size && rank >= 0 && (size_t)rank >= reader.job_size) {
            error_at((struct place){.file = file->path},
                     "this file's rank is not one of its job's; it counts as none");
            rank = -1;
        }
        if (rank >= 0 && (size_t)rank >= profile->ranks)
            profile->ranks = (size_t)rank + 1;
        if (!file[1].path || file[1].header.rank != file->header.rank) {
            profile_end_rank(profile, rank);
            heard += rank >= 0;
        }
        show_progress("reading", (uint64_t)(file - profile->files.items), profile->files.count);
    }
    end_progress();
    strings unrecorded = unrecorded_processes(directory);
    each (process, unrecorded)
        profile_problem(profile, (struct problem){"unrecorded", "", *process, 1});
    /* A rank that recorded nothing counts in the means too. */
    profile->ranks = reader.job_size > profile->ranks ? reader.job_size : profile->ranks;
    profile->ranks = profile->ranks > 1 ? profile->ranks : 0;
    add_notes(profile, reader.flags, profile->ranks > heard ? profile->ranks - heard : 0);
    if (reader.recorded_ns && index.command_ns > reader.recorded_ns)
        profile->run_ns = scaled(profile->run_ns, index.command_ns, reader.recorded_ns);
    profile_finish(profile);
    note_overhead(profile, directory);
}
