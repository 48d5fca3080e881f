#include "report/read/window_cut.h"

#include "base/diagnostics.h"

#include <inttypes.h>
#include <sys/param.h>

struct filter {
    struct cut *cut;
    record_function *take;
    void *data;
};

static bool holds_memory(const struct cut *cut, uint64_t space)
{
    const union counters *share = find_by_offset(cut->shares, space);
    return share && share->space.peak;
}

/* Every node is passed on, since others name it as their parent. The record is the reader's own
 * copy, so it may be changed. */
static bool pass_on(void *data, const struct trace_record *record, uint64_t offset)
{
    const struct filter *filter = data;
    struct cut *cut = filter->cut;
    union counters *counters = (union counters *)record;
    const union counters *share = find_by_offset(cut->shares, offset);
    if (record->type == TRACE_NODE) {
        cut->node = counters->node;
        counters->node.begun = counters->node.ended = share ? share->node.begun : 0;
        counters->node.ticks = share ? share->node.ticks : 0;
        counters->node.latest = 0;
    } else if (record->type == TRACE_PROCESS) {
        /* The windows of the programs that one process runs are timed apart. */
        *(struct trace_process *)counters = (struct trace_process){*record, 0, (uintptr_t)cut};
    } else if (record->type == TRACE_OWNER) {
        ((struct trace_owner *)counters)->inherited_since = 0;
    } else if (trace_has_counters(record->type)) {
        if (!share || (record->type == TRACE_SPACE && !holds_memory(cut, offset)) ||
            (record->type == TRACE_HOLDER && !holds_memory(cut, counters->holder.space)))
            return true;
        memcpy(counters->words + 1, share->words + 1, sizeof *counters - sizeof *record);
    }
    return filter->take(filter->data, record, offset);
}

bool read_cut_records(const struct process_file *file, record_function *take, void *data)
{
    if (!file->cut)
        return read_records(file, false, take, data);
    bool is_whole = read_records(file, false, pass_on, &(struct filter){file->cut, take, data});
    each (times, file->cut->times)
        is_whole &= take(data, &times->record, 0);
    return is_whole;
}

static struct passage passage_of(const struct process_file *file, const struct cut *cut)
{
    const struct trace_header *header = &file->header;
    uint64_t from =
        header->start_unix_ns + to_ns(header, ticks_between(header->start_ticks, cut->from));
    return (struct passage){cut->calls,      cut->has_opened,
                            cut->has_closed, header->rank,
                            (int64_t)from,   (int64_t)(from + to_ns(header, cut->to - cut->from))};
}

static void apply(struct process_file *file, struct cut *cut)
{
    struct trace_header *header = &file->header;
    cut->header = *header;
    file->cut = cut;
    if (cut->has_opened) {
        header->start_unix_ns = (uint64_t)passage_of(file, cut).from_ns;
        header->start_ticks = cut->from;
    }
    header->exit_ticks = cut->has_opened ? cut->to : header->start_ticks;
}

static bool lacks_snapshot(const struct process_file *file, const struct cut *cut)
{
    struct window_option window = cut->recorded;
    return window.label && (file->header.flags & TRACE_TRUNCATED) &&
           (cut->has_opened ? window.last && cut->calls >= window.last && !cut->has_closed
                            : cut->calls >= window.first);
}

static bool has_timeline(process_files files)
{
    each (file, files)
        if (!file->is_blank && !(file->header.flags & TRACE_HAS_TIMELINE))
            return false;
    return true;
}

bool cut_files(struct profile *profile, const char *directory, struct trace_index *index,
               passages *all)
{
    process_files files = profile->files;
    struct cut *cuts = allocate((files.count + 1) * sizeof *cuts);
    struct window_option recorded = {0}, asked = profile->reading.window;
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i].header.flags & TRACE_HAS_WINDOW)
            cut_by_snapshots(&cuts[i], &files.items[i]);
        if (lacks_snapshot(&files.items[i], &cuts[i]))
            return failure("'%s' had no room for its window; free some, and record it again",
                           files.items[i].path);
        recorded = recorded.label ? recorded : cuts[i].recorded;
    }
    if (!recorded.label && !asked.label)
        return true;
    if (recorded.label && !accepts_window(directory, recorded, asked))
        return false;
    if (!recorded.label && !has_timeline(files))
        return failure("'%s' has no timeline to take a window from; record it with 'nvgen run "
                       "--timeline', or give --window to 'nvgen run'",
                       directory);
    uint64_t doubtful_calls = 0;
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i].is_blank)
            continue;
        if (!recorded.label)
            cut_by_timeline(&cuts[i], &files.items[i], asked);
        if (cuts[i].lacks_counts)
            return failure("'%s' has throttled ranges, so its timeline lacks calls; give --window "
                           "to 'nvgen run', or record it with NVGEN_THROTTLE=off",
                           directory);
        if (cuts[i].is_label_throttled)
            return failure("'%s' was throttled in '%s', so the timeline lacks some of its calls; "
                           "give --window to 'nvgen run', or record it with NVGEN_THROTTLE=off",
                           asked.label, directory);
        doubtful_calls += cuts[i].doubtful_calls;
        push(all, passage_of(&files.items[i], &cuts[i]));
    }
    struct window_option window = recorded.label ? recorded : asked;
    if (recorded.label && profile->is_running && !has_opened(*all)) {
        push(&profile->notes,
             "The window has not opened yet, so these figures are of the whole run.");
        return true;
    }
    if (!require_opened(window, *all)) {
        push(&profile->notes, "The window never opened, so these figures are of the whole run.");
        return recorded.label;
    }
    profile->window = window;
    if (doubtful_calls)
        push(&profile->notes,
             format("Throttled calls that may lie on either side of the window's start or end are "
                    "divided by time: %" PRIu64 ". With --window, 'nvgen run' counts them exactly.",
                    doubtful_calls));
    for (size_t i = 0; i < files.count; i++)
        apply(&files.items[i], &cuts[i]);
    uint64_t ns = MAX(window_ns(*all), 1);
    each (run, index->runs) {
        run->wall_ns = run->wall_ns ? ns : 0;
        run->own_file = NULL; /* which would be given all of that time */
    }
    return true;
}
