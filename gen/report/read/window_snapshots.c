/* The window of a file that was recorded with one: its counters at the end, less those at the
 * start.
 *
 * A node's ticks are of the calls that have ended, so what its open calls have taken so far is
 * added on both sides. The end is the second snapshot or, where the window never closed, the
 * records themselves. Those do not tell when each open unique range began, and give the least that
 * these can have taken, as they do without a window. */
#include "report/read/window_cut.h"

#include <sys/param.h>

struct state {
    union counters counters;
    uint64_t open_ticks;      /* of the ranges that the snapshot lists, up to its time */
    uint64_t inherited_since; /* if one of those is scoped */
};

struct moment {
    uint64_t ticks;
    offset_table states;
};

struct reader {
    struct cut *cut;
    struct moment snapshots[2], last;
    size_t snapshot_count;
};

static void add_state(struct moment *moment, uint64_t offset, const void *words)
{
    struct state *state = NEW(struct state);
    memcpy(&state->counters, words, sizeof state->counters);
    push(&moment->states, {offset, state});
}

static bool is_open(const struct trace_node *node)
{
    return node->record.type == TRACE_NODE && node->kind == TRACE_SCOPED &&
           node->begun > node->ended;
}

static bool read_snapshot(struct reader *reader, const struct trace_snapshot *snapshot)
{
    if (sizeof *snapshot + snapshot->copies * sizeof(struct trace_copy) +
            snapshot->open_ranges * sizeof(struct trace_open) >
        snapshot->record.size)
        return false;
    if (!snapshot->ticks || reader->snapshot_count == COUNT(reader->snapshots))
        return true;
    bool is_opening = !reader->snapshot_count;
    struct moment *moment = &reader->snapshots[reader->snapshot_count++];
    moment->ticks = snapshot->ticks;
    const struct trace_copy *copy = (const void *)(snapshot + 1);
    for (uint32_t i = 0; i < snapshot->copies; i++, copy++) {
        add_state(moment, copy->offset, copy->words);
        const struct trace_node *node = (const void *)copy->words;
        if (is_opening && is_open(node))
            push(&reader->cut->at_start, {copy->offset, node->latest, 0});
    }
    const struct trace_open *open = (const void *)copy;
    for (uint32_t i = 0; i < snapshot->open_ranges; i++, open++) {
        struct state *state = find_by_offset(moment->states, open->node);
        if (!state || is_open(&state->counters.node))
            continue;
        state->open_ticks += ticks_between(open->since, moment->ticks);
        state->inherited_since = open->id ? 0 : open->since;
        if (is_opening)
            push(&reader->cut->at_start, *open);
    }
    return true;
}

static bool read_record(void *data, const struct trace_record *record, uint64_t offset)
{
    struct reader *reader = data;
    if (record->type == TRACE_SNAPSHOT)
        return read_snapshot(reader, (const void *)record);
    if (record->type == TRACE_WINDOW) {
        const struct trace_window *window = (const void *)record;
        reader->cut->recorded = (struct window_option){NULL, window->first, window->last};
        reader->cut->calls = window->calls;
        return read_strings(record, sizeof *window, &reader->cut->recorded.label, 1);
    }
    if (trace_has_counters(record->type))
        add_state(&reader->last, offset, record);
    if (record->type == TRACE_NODE)
        reader->last.ticks = MAX(reader->last.ticks, ((const struct trace_node *)record)->latest);
    return true;
}

static uint64_t ticks_so_far(const struct state *state, uint64_t now)
{
    const struct trace_node *node = &state->counters.node;
    return node->ticks + state->open_ticks + (is_open(node) ? ticks_between(node->latest, now) : 0);
}

/* For a window that never closed. An inherited range is still open if its node has not changed. */
static uint64_t ticks_to_the_end(const struct cut *cut, const struct state *before,
                                 const struct state *after)
{
    const struct trace_node *old = &before->counters.node, *node = &after->counters.node;
    uint64_t earlier = ticks_so_far(before, cut->from), length = cut->to - cut->from;
    if (before->inherited_since && before->inherited_since == node->latest)
        return length;
    if (node->kind != TRACE_UNIQUE)
        return ticks_between(earlier, ticks_so_far(after, cut->to));
    uint64_t open = ticks_between(node->ended, node->begun);
    uint64_t throughout = MIN(open, ticks_between(node->ended, old->begun));
    uint64_t of_open = throughout * length +
                       (open - throughout) * ticks_between(MAX(node->latest, cut->from), cut->to);
    return of_open + ticks_between(earlier, node->ticks);
}

static void subtract_node(const struct cut *cut, union counters *share, const struct state *before,
                          const struct state *after)
{
    struct trace_node *node = &share->node;
    node->begun = ticks_between(before->counters.node.begun, node->begun);
    node->ticks = cut->has_closed
                      ? ticks_between(ticks_so_far(before, cut->from), ticks_so_far(after, cut->to))
                      : ticks_to_the_end(cut, before, after);
    if (node->kind == TRACE_SCOPED)
        node->ticks = MIN(node->ticks, cut->to - cut->from);
}

/* The opening has left the least above the most, until a call changes them. */
static void subtract_times(struct trace_times *times, const struct trace_times *before)
{
    for (size_t step = 0; step < TRACE_TIME_STEPS; step++)
        times->counts[step] -= MIN(times->counts[step], before->counts[step]);
    times->most = MAX(times->most, times->least);
}

/* A timed call stands for the counted ones before it, so the first in the window may have stood for
 * some from before. Where none was timed, the counted calls get the mean of all before the end. */
void subtract_extra(struct trace_extra *extra, const struct trace_extra *before)
{
    const struct trace_extra after = *extra;
    uint64_t calls = ticks_between(before->estimated_calls, after.estimated_calls);
    uint64_t ticks = ticks_between(before->estimated_ticks, after.estimated_ticks);
    extra->own_ns = ticks_between(before->own_ns, after.own_ns);
    extra->opening_ns = ticks_between(before->opening_ns, after.opening_ns);
    extra->uncertain_ticks = ticks_between(before->uncertain_ticks, after.uncertain_ticks);
    extra->counted = ticks_between(before->counted, after.counted);
    extra->estimated_calls =
        calls ? MIN(ticks_between(before->counted, after.estimated_calls), calls) : extra->counted;
    ticks = calls ? ticks : after.estimated_ticks;
    calls = calls ? calls : after.estimated_calls;
    extra->estimated_calls = calls ? extra->estimated_calls : 0;
    extra->estimated_ticks =
        calls ? (uint64_t)((__uint128_t)ticks * extra->estimated_calls / calls) : 0;
}

void cut_by_snapshots(struct cut *cut, const struct process_file *file)
{
    struct reader reader = {cut, .last.ticks = file->header.exit_ticks};
    read_records(file, false, read_record, &reader); /* damage is reported with the contents */
    if (!reader.snapshot_count)
        return;
    cut->has_opened = true;
    cut->has_closed = reader.snapshot_count > 1;
    const struct moment *start = reader.snapshots,
                        *end = cut->has_closed ? start + 1 : &reader.last;
    cut->from = start->ticks;
    cut->to = MAX(end->ticks, cut->from);
    each (item, end->states) {
        static const struct state nothing;
        const struct state *before = find_by_offset(start->states, item->offset);
        const struct state *after = item->value;
        union counters *share = NEW(union counters);
        *share = after->counters;
        if (after->counters.record.type == TRACE_NODE)
            subtract_node(cut, share, before ? before : &nothing, after);
        else if (after->counters.record.type == TRACE_TIMES && before)
            subtract_times(&share->times, &before->counters.times);
        else if (after->counters.record.type == TRACE_EXTRA && before)
            subtract_extra(&share->extra, &before->counters.extra);
        push(&cut->shares, {item->offset, share});
    }
}
