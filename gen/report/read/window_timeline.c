/* The start of a range that began before the window is held back until the range turns out to reach
 * into it. A window that was recorded has no such starts, and its snapshot gives them instead. */
#include "report/read/window_timeline.h"

#include <inttypes.h>
#include <sys/param.h>

struct held {
    struct timeline_event start;
    bool has_start, has_ended;
    struct timeline_event end; /* of a unique range, which may come first in the file */
};

struct cutter {
    const struct cut *cut;
    event_function *take;
    void *data;
    struct map known;
    LIST(struct held *) scoped, spans;
};

static struct held *held_for(struct cutter *cutter, bool is_span, uint64_t key)
{
    void **slot = map_slot_by_numbers(&cutter->known, "%d %" PRIx64, is_span, key);
    if (!*slot)
        *slot = is_span ? push(&cutter->spans, NEW(struct held))
                        : push(&cutter->scoped, NEW(struct held));
    return *slot;
}

static struct timeline_event kept(const struct timeline_event *event)
{
    struct timeline_event lasting = *event;
    lasting.fields = event->fields_size ? copy_bytes(event->fields, event->fields_size) : NULL;
    return lasting;
}

static bool pass_on(const struct cutter *cutter, struct timeline_event event)
{
    event.ticks = MIN(MAX(event.ticks, cutter->cut->from), cutter->cut->to);
    return cutter->take(cutter->data, &event);
}

/* Only a call's first event in the window needs its start. */
static bool release(const struct cutter *cutter, struct held *held)
{
    bool has_start = held->has_start;
    held->has_start = false;
    return !has_start || pass_on(cutter, held->start);
}

static bool take_scoped(struct cutter *cutter, const struct timeline_event *event)
{
    struct held *held =
        held_for(cutter, false, event->type == TRACE_MOVE ? event->word : event->subject);
    if (event->ticks >= cutter->cut->from)
        return release(cutter, held) && pass_on(cutter, *event);
    struct held before = *held;
    held->has_start = false;
    if (event->type == TRACE_PUSH) {
        held->start = (struct timeline_event){TRACE_PUSH, event->thread, .subject = event->subject};
        held->has_start = true;
    } else if (event->type == TRACE_MOVE) {
        before.start.subject = event->subject;
        *held_for(cutter, false, event->subject) = before;
    }
    return true;
}

static bool take_event(void *data, const struct timeline_event *event)
{
    struct cutter *cutter = data;
    if (event->ticks > cutter->cut->to || event->type == TRACE_COUNTERS)
        return true;
    if (event->type == TRACE_START || event->type == TRACE_END) {
        struct held *held = held_for(cutter, true, event->word);
        *(event->type == TRACE_START ? &held->start : &held->end) = kept(event);
        *(event->type == TRACE_START ? &held->has_start : &held->has_ended) = true;
        return true;
    }
    if (event->type == TRACE_INSTANT || event->type == TRACE_LEVEL)
        return event->ticks < cutter->cut->from || pass_on(cutter, *event);
    return take_scoped(cutter, event);
}

static void hold_snapshot(struct cutter *cutter)
{
    each (open, cutter->cut->at_start) {
        const union counters *share = find_by_offset(cutter->cut->shares, open->node);
        struct held *held = held_for(cutter, open->id, open->id ? open->id : open->node);
        held->has_start = share;
        held->start = (struct timeline_event){open->id ? TRACE_START : TRACE_PUSH,
                                              share ? share->node.thread : 0, .word = open->id,
                                              .subject = open->node};
    }
}

static bool pass_span(const struct cutter *cutter, const struct held *span)
{
    struct timeline_event end = {TRACE_END, span->start.thread, cutter->cut->to, span->start.word,
                                 .subject = span->start.subject};
    end = span->has_ended ? span->end : end;
    return !span->has_start || end.ticks < cutter->cut->from ||
           (pass_on(cutter, span->start) && pass_on(cutter, end));
}

bool read_cut_timeline(const struct process_file *file, event_function *take, void *data)
{
    if (!file->cut)
        return read_timeline(file, take, data);
    struct cutter cutter = {file->cut, take, .data = data};
    hold_snapshot(&cutter);
    bool is_whole = read_timeline(file, take_event, &cutter);
    each (held, cutter.scoped)
        is_whole &= release(&cutter, *held);
    each (span, cutter.spans)
        is_whole &= pass_span(&cutter, *span);
    return is_whole;
}
