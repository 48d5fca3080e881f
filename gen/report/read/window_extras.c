/* The extra counters of a window that is taken from a timeline: nvgen's own work, and the calls
 * that were only counted.
 *
 * The timeline has a record's counters from time to time, so they are found for each end of the
 * window and subtracted, as those of two snapshots are. The calls between two events came after
 * the first one's quiet tick. The recorder sees to it that a window's end does not fall among them
 * on its own thread. Where one does, they are divided by time, and the report says how many. */
#include "report/read/window_cut.h"

#include "report/read/timeline.h"

#include <sys/param.h>

struct history {
    struct trace_extra whole, last, at_start, at_end;
    uint64_t quiet_until; /* of the last event; 0 before the first */
    bool may_count_before_end;
};

struct reader {
    struct cut *cut;
    offset_table histories;
};

static bool read_extra(void *data, const struct trace_record *record, uint64_t offset)
{
    struct reader *reader = data;
    if (record->type != TRACE_EXTRA)
        return true;
    struct history *history = NEW(struct history);
    history->whole = *(const struct trace_extra *)record;
    memcpy(&history->last, record, TRACE_COUNTERS_AT);
    history->at_start = history->at_end = history->last;
    push(&reader->histories, {offset, history});
    return true;
}

/* `next` are the counters at `ticks`. Brings those at the moment `end` up to date. False if that
 * moment lies among the new calls. */
static bool advance(struct trace_extra *at, uint64_t end, const struct history *history,
                    const struct trace_extra *next, uint64_t ticks)
{
    uint64_t since = history->quiet_until;
    uint64_t calls = ticks_between(history->last.counted, next->counted);
    if (ticks <= end)
        *at = *next;
    if (ticks <= end || since >= end || !calls)
        return true;
    at->counted += (uint64_t)((__uint128_t)calls * (end - since) / (ticks - since));
    return false;
}

static void add_state(struct cut *cut, struct history *history, const struct trace_extra *next,
                      uint64_t ticks)
{
    uint64_t calls = ticks_between(history->last.counted, next->counted);
    bool is_certain = advance(&history->at_start, cut->from, history, next, ticks);
    is_certain &= advance(&history->at_end, cut->to, history, next, ticks);
    cut->doubtful_calls += is_certain ? 0 : calls;
    history->may_count_before_end |= calls && (!cut->has_closed || history->quiet_until < cut->to);
    history->last = *next;
}

static bool take_event(void *data, const struct timeline_event *event)
{
    struct reader *reader = data;
    struct history *history =
        event->type == TRACE_COUNTERS ? find_by_offset(reader->histories, event->subject) : NULL;
    if (!history)
        return true;
    struct trace_extra next = history->last;
    memcpy((char *)&next + TRACE_COUNTERS_AT, event->fields,
           MIN(event->fields_size, (size_t)TRACE_COUNTERS_SIZE));
    add_state(reader->cut, history, &next, event->ticks);
    history->quiet_until = event->word;
    return true;
}

static int by_offset(const void *first, const void *second)
{
    const uint64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

/* The record itself has the calls after its last event. The timelines of 0.3.0 have no events. */
void cut_extras(struct cut *cut, const struct process_file *file, offset_table label_nodes)
{
    struct reader reader = {.cut = cut};
    read_records(file, false, read_extra, &reader); /* damage is reported with the contents */
    if (reader.histories.count)
        read_timeline(file, take_event, &reader);
    each (item, reader.histories) {
        struct history *history = item->value;
        cut->lacks_counts |= history->whole.counted && !history->quiet_until;
        if (!history->quiet_until)
            continue;
        add_state(cut, history, &history->whole,
                  cut->has_closed ? MAX(file->header.exit_ticks, cut->to + 1) : cut->to);
        cut->is_label_throttled |=
            history->may_count_before_end &&
            find_by_offset(label_nodes, (uint64_t)history->whole.node * TRACE_ALIGNMENT);
        union counters *share = NEW(union counters);
        share->extra = history->at_end;
        subtract_extra(&share->extra, &history->at_start);
        push(&cut->shares, {item->offset, share});
    }
    sort_list(cut->shares, by_offset);
}
