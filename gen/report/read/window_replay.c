/* A window taken afterwards from a timeline, with the counters that the recorder would have given.
 *
 * Threads' events are not in one order, so the timeline is played twice: first to list the label's
 * calls, of which the window's ends follow by sorting, and then to count what lies between. Scoped
 * ranges take no memory for each call. A unique range may end on another thread, earlier in the
 * file than it starts, so the starts and ends of those are kept and paired by their ids. */
#include "report/read/window_cut.h"

#include "base/diagnostics.h"
#include "report/read/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

#define NEVER UINT64_MAX

/* A node, a space or a holder. */
struct subject {
    union counters share;
    uint64_t offset;
    bool has_label;
    struct subject *holder, *space; /* of a node whose ranges are allocations */
    LIST(struct trace_times) times;
    struct open_call {
        bool is_open, is_own;  /* a call that a fork inherited is its parent's */
        uint64_t began, since; /* the call, and its stay in this node */
    } call;
    uint64_t level, peak_index; /* of a space */
};

struct span {
    struct subject *node;
    uint64_t id, start, end, bytes;
};

struct interval {
    uint64_t start, end;
};

struct player {
    struct cut *cut;
    const struct process_file *file;
    struct window_option window;
    offset_table subjects, label_nodes;
    bool is_counting; /* in the second pass */
    uint64_t last_ticks;
    LIST(struct interval) label_calls;
    LIST(struct span) spans;
};

static bool read_subject(void *data, const struct trace_record *record, uint64_t offset)
{
    struct player *player = data;
    if (record->type != TRACE_NODE && record->type != TRACE_SPACE && record->type != TRACE_HOLDER)
        return true;
    const union counters *given = (const void *)record;
    struct subject *subject = NEW(struct subject);
    subject->offset = offset;
    subject->share.record = *record;
    push(&player->subjects, {offset, subject});
    push(&player->cut->shares, {offset, &subject->share});
    const char *text[2];
    if (record->type == TRACE_NODE && read_strings(record, sizeof given->node, text, COUNT(text)))
        subject->has_label = window_names(&player->window, text[1]);
    if (subject->has_label)
        push(&player->label_nodes, {offset, subject});
    if (record->type != TRACE_HOLDER)
        return true;
    subject->share.holder =
        (struct trace_holder){*record, given->holder.node, given->holder.space, .peak = NEVER};
    struct subject *node = find_by_offset(player->subjects, given->holder.node);
    if (node && (node->space = find_by_offset(player->subjects, given->holder.space)))
        node->holder = subject;
    return true;
}

static void add_duration(struct subject *node, uint64_t ticks)
{
    enum { FINEST = TRACE_TIME_STEPS - 1 };
    unsigned doubling = 63 ^ (unsigned)__builtin_clzll(ticks | FINEST);
    struct trace_times *times = NULL;
    each (known, node->times)
        times = (63 ^ (unsigned)__builtin_clzll(known->least | FINEST)) == doubling ? known : times;
    if (!times) {
        push(&node->times, {.record = {TRACE_TIMES, sizeof *times},
                            .node = (uint32_t)(node->offset / TRACE_ALIGNMENT),
                            .shift = doubling > TRACE_TIME_BITS ? doubling - TRACE_TIME_BITS : 0,
                            .least = ticks});
        times = &node->times.items[node->times.count - 1];
    }
    times->least = MIN(times->least, ticks);
    times->most = MAX(times->most, ticks);
    times->counts[(ticks >> times->shift) % TRACE_TIME_STEPS]++;
}

static bool is_inside(const struct cut *cut, uint64_t ticks)
{
    return ticks >= cut->from && ticks <= cut->to;
}

static void count_start(const struct player *player, struct subject *node, uint64_t ticks)
{
    node->share.node.begun += player->is_counting && is_inside(player->cut, ticks);
}

static void count_stay(const struct player *player, struct subject *node, uint64_t start,
                       uint64_t end)
{
    if (player->is_counting)
        node->share.node.ticks +=
            ticks_between(MAX(start, player->cut->from), MIN(end, player->cut->to));
}

static void count_end(struct player *player, struct subject *node, uint64_t start, uint64_t end)
{
    if (!player->is_counting) {
        if (node->has_label)
            push(&player->label_calls, {start, end});
    } else if (is_inside(player->cut, end)) {
        add_duration(node, ticks_between(start, end));
    }
}

static void end_scoped(struct player *player, struct subject *node, uint64_t end)
{
    if (!node->call.is_open)
        return;
    count_stay(player, node, node->call.since, end);
    if (node->call.is_own)
        count_end(player, node, node->call.began, end);
    node->call.is_open = false;
}

/* The recorder writes a size as the one field "payload". */
static uint64_t bytes_in(const struct timeline_event *event)
{
    static const char name[] = "payload";
    int64_t bytes;
    if (event->fields_size < 1 + sizeof name + sizeof bytes ||
        (*event->fields != TRACE_SIGNED && *event->fields != TRACE_UNSIGNED) ||
        memcmp(event->fields + 1, name, sizeof name) != 0)
        return 0;
    memcpy(&bytes, event->fields + 1 + sizeof name, sizeof bytes);
    return (uint64_t)MAX(bytes, 0);
}

static void move_call(struct player *player, struct subject *to, const struct timeline_event *event)
{
    struct subject *from = find_by_offset(player->subjects, event->word);
    if (!from || !from->call.is_open)
        return;
    count_stay(player, from, from->call.since, event->ticks);
    struct open_call call = from->call;
    from->call.is_open = false;
    to->call = call;
    to->call.since = event->ticks;
}

static bool play(void *data, const struct timeline_event *event)
{
    struct player *player = data;
    struct subject *node = find_by_offset(player->subjects, event->subject);
    if (!node || node->share.record.type != TRACE_NODE)
        return true;
    uint64_t ticks = event->ticks;
    player->last_ticks = MAX(player->last_ticks, ticks);
    if (event->type == TRACE_PUSH) {
        /* An inherited range is pushed at the time of the fork, before the file was made. */
        bool is_own = ticks >= player->file->header.start_ticks;
        node->call = (struct open_call){true, is_own, .began = ticks, .since = ticks};
        if (is_own)
            count_start(player, node, ticks);
    } else if (event->type == TRACE_POP || event->type == TRACE_POP_CROSSING) {
        end_scoped(player, node, ticks);
    } else if (event->type == TRACE_MOVE) {
        move_call(player, node, event);
    } else if (event->type == TRACE_INSTANT) {
        count_start(player, node, ticks);
        if (!player->is_counting)
            count_end(player, node, ticks, ticks);
    } else if (event->type == TRACE_START && !player->is_counting) {
        push(&player->spans, {node, event->word, ticks, NEVER, node->holder ? bytes_in(event) : 0});
    } else if (event->type == TRACE_END && !player->is_counting) {
        push(&player->spans, {NULL, event->word, 0, ticks, 0});
    }
    return true;
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* A start comes just before its end. */
static int by_id(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    return a->id != b->id ? order_of(a->id, b->id) : order_of(b->end, a->end);
}

static void pair_spans(struct player *player)
{
    struct span *spans = player->spans.items;
    size_t kept = 0;
    sort_list(player->spans, by_id);
    each (span, player->spans)
        if (span->node)
            spans[kept++] = *span;
        else if (kept && spans[kept - 1].id == span->id)
            spans[kept - 1].end = span->end;
    player->spans.count = kept;
}

static bool play_all(struct player *player)
{
    bool is_whole = read_timeline(player->file, play, player);
    each (item, player->subjects)
        end_scoped(player, item->value, NEVER);
    if (!player->is_counting)
        pair_spans(player);
    each (span, player->spans) {
        count_start(player, span->node, span->start);
        count_stay(player, span->node, span->start, span->end);
        count_end(player, span->node, span->start, span->end);
    }
    return is_whole;
}

struct change {
    uint64_t ticks, bytes; /* a release has the negative */
    struct subject *node;
};

static int by_ticks(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return a->ticks != b->ticks ? order_of(a->ticks, b->ticks) : order_of(b->bytes, a->bytes);
}

/* Finds each space's peak, and then adds up each holder's changes until that one. */
static void find_peaks(const struct player *player)
{
    const struct cut *cut = player->cut;
    LIST(struct change) changes = {0};
    each (span, player->spans) {
        if (!span->bytes || span->start > cut->to || span->end <= cut->from)
            continue;
        push(&changes, {span->start, span->bytes, span->node});
        if (span->end <= cut->to)
            push(&changes, {span->end, -span->bytes, span->node});
    }
    sort_list(changes, by_ticks);
    for (size_t i = 0; i < changes.count; i++) {
        struct subject *space = changes.items[i].node->space;
        space->level += changes.items[i].bytes;
        if ((int64_t)space->level > (int64_t)space->share.space.peak) {
            space->share.space.peak = space->level;
            space->peak_index = i;
        }
    }
    for (size_t i = 0; i < changes.count; i++) {
        const struct subject *node = changes.items[i].node;
        if (i <= node->space->peak_index)
            node->holder->share.holder.bytes += changes.items[i].bytes;
    }
}

static int by_start(const void *first, const void *second)
{
    const struct interval *a = first, *b = second;
    return a->start != b->start ? order_of(a->start, b->start) : order_of(b->end, a->end);
}

void cut_by_timeline(struct cut *cut, const struct process_file *file, struct window_option window)
{
    struct player player = {cut, file, window, .last_ticks = file->header.exit_ticks};
    player.window.label = as_utf8(window.label);
    bool is_sound = read_records(file, false, read_subject, &player);
    if (!play_all(&player) && is_sound)
        error_at((struct place){.file = file->path},
                 "this file's timeline is damaged; the window is taken from its first part");
    cut->calls = player.label_calls.count;
    if (cut->calls < window.first)
        return cut_extras(cut, file, player.label_nodes);
    sort_list(player.label_calls, by_start);
    const struct interval *calls = player.label_calls.items;
    uint64_t end = window.last && window.last <= cut->calls ? calls[window.last - 1].end : NEVER;
    cut->has_opened = true;
    cut->has_closed = end != NEVER;
    cut->from = calls[window.first - 1].start;
    cut->to = MAX(cut->from, cut->has_closed ? end : player.last_ticks);

    player.is_counting = true;
    play_all(&player);
    find_peaks(&player);
    cut_extras(cut, file, player.label_nodes);
    each (item, player.subjects)
        each (times, ((struct subject *)item->value)->times)
            push(&cut->times, *times);
}
