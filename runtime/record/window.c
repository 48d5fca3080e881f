/* The recorder counts outside the window just as it does inside, so no fast path knows of it. When
 * the window opens and when it closes, the counters of all threads are copied into a snapshot in
 * the file, and the report subtracts one from the other. A process that is killed inside the window
 * has its live counters in place of the second, and one whose window never opens has a whole run.
 *
 * Extremes cannot be subtracted, so the peaks of memory and the least and most times start afresh
 * at the opening. Other threads do not stop for a snapshot: what they finish while it is being
 * taken may fall on either side. */
#include "window.h"

#include "clock.h"
#include "core/window_option.h"
#include "file.h"
#include "spans.h"

#include <errno.h>
#include <stdlib.h>

bool window_is_shut;

static struct window_option window;

struct tracked {
    struct trace_record *record;
    uint64_t offset;
    struct tracked *next;
};

/* All that a child of fork starts again. The file's lock guards the lists. */
static struct {
    struct trace_window *record;
    struct tracked *first, *last;
    struct inheritance *inherited;
    size_t tracked_count;
    uint64_t closing_id;
    bool has_opened;
} state;

struct inheritance {
    const struct trace_node *node;
    uint64_t offset, since;
    struct inheritance *next;
};

static struct nvgen_arena arena;

void window_choose(void)
{
    const char *value = getenv(WINDOW_VARIABLE);
    if (value)
        window = window_parse(nvgen_copy(&arena, value));
    window_is_shut = window.label;
}

bool window_is_chosen(void)
{
    return window.label;
}

bool window_has_label(const char *label)
{
    return window_names(&window, label);
}

void window_write(void)
{
    if (!window.label || state.record)
        return;
    struct trace_window fixed = {
        .record.type = TRACE_WINDOW, .first = window.first, .last = window.last};
    uint64_t offset;
    file_set_flag(TRACE_HAS_WINDOW);
    STORE(state.record,
          file_append(&fixed.record, sizeof fixed, (const char *[]){window.label, NULL}, &offset));
}

void window_note_record(struct trace_record *record, uint64_t offset)
{
    if (!window.label || !trace_has_counters(record->type))
        return;
    struct tracked *added = nvgen_allocate(&arena, sizeof *added);
    if (!added)
        return file_set_flag(TRACE_TRUNCATED);
    *added = (struct tracked){record, offset, NULL};
    *(state.last ? &state.last->next : &state.first) = added;
    state.last = added;
    state.tracked_count++;
}

void window_note_inherited(struct path *path)
{
    if (!window.label)
        return;
    if (!path->inheritance) {
        int saved = errno;
        file_lock();
        if ((path->inheritance = nvgen_allocate(&arena, sizeof *path->inheritance))) {
            *path->inheritance = (struct inheritance){path->node, path->offset, 0, state.inherited};
            state.inherited = path->inheritance;
        }
        file_unlock();
        errno = saved;
    }
    if (path->inheritance)
        STORE(path->inheritance->since, path->node->latest);
}

/* Another thread may be changing the record, so it is read until it stays the same. */
static void copy_record(struct trace_copy *copy, const struct tracked *tracked)
{
    enum { MOST_ATTEMPTS = 16 };
    const uint64_t *words = (const uint64_t *)tracked->record;
    copy->offset = tracked->offset;
    bool has_changed = true;
    for (int attempt = 0; has_changed && attempt < MOST_ATTEMPTS; attempt++) {
        has_changed = false;
        for (size_t i = 0; i < TRACE_COPIED_WORDS; i++) {
            uint64_t word = LOAD(words[i]);
            has_changed |= word != copy->words[i];
            copy->words[i] = word;
        }
    }
}

/* Gives how many there are, and writes as many as there is room for. The end of an inherited range
 * changes its node's latest tick. */
static size_t list_open_ranges(struct trace_open *list, size_t room)
{
    size_t count = spans_list(list, room);
    for (const struct inheritance *at = state.inherited; at; at = at->next) {
        uint64_t since = LOAD(at->since);
        if (since == LOAD(at->node->latest) && count++ < room)
            list[count - 1] = (struct trace_open){at->offset, since, 0};
    }
    return count;
}

/* Null if the file has no room. The caller stamps it. */
static struct trace_snapshot *take_snapshot(void)
{
    enum { SPARE_RANGES = 256 }; /* for those that other threads begin meanwhile */
    size_t room = list_open_ranges(NULL, 0) + SPARE_RANGES;
    struct trace_snapshot fixed = {.record.type = TRACE_SNAPSHOT};
    struct trace_snapshot *snapshot =
        file_reserve(&fixed.record, sizeof fixed,
                     sizeof fixed + state.tracked_count * sizeof(struct trace_copy) +
                         room * sizeof(struct trace_open));
    if (!snapshot)
        return NULL;
    struct trace_copy *copy = (struct trace_copy *)(snapshot + 1);
    for (const struct tracked *at = state.first; at; at = at->next)
        copy_record(copy++, at);
    size_t open = list_open_ranges((struct trace_open *)copy, room);
    snapshot->copies = (uint32_t)state.tracked_count;
    snapshot->open_ranges = (uint32_t)(open < room ? open : room);
    return snapshot;
}

/* The least must stay within the record's doubling, which it stands for. */
static void forget_least_and_most(struct trace_times *times)
{
    STORE(times->most, 0);
    STORE(times->least, UINT64_MAX >> (63 - times_doubling(LOAD(times->least))));
}

static void forget_extremes(void)
{
    memory_hold_all();
    for (const struct tracked *at = state.first; at; at = at->next)
        if (at->record->type == TRACE_TIMES)
            forget_least_and_most((struct trace_times *)at->record);
        else if (at->record->type == TRACE_LAST_CALL)
            STORE(((struct trace_last_call *)at->record)->ticks, TRACE_NO_CALL);
        else if (at->record->type == TRACE_SPACE)
            memory_forget_peak((struct trace_space *)at->record);
        else if (at->record->type == TRACE_HOLDER)
            memory_forget_share((struct trace_holder *)at->record);
    memory_release_all();
}

/* The clock is read last at the opening and first at the closing, so that the snapshots' own time
 * is outside the window. A call that comes meanwhile on another thread waits here. */
static void open_window(void)
{
    int saved = errno;
    file_lock();
    if (!state.has_opened) {
        forget_extremes();
        struct trace_snapshot *snapshot = take_snapshot();
        if (snapshot)
            STORE(snapshot->ticks, clock_ticks());
        STORE(window_is_shut, !snapshot);
        STORE(state.has_opened, true);
    }
    file_unlock();
    errno = saved;
}

bool window_count_call(void)
{
    struct trace_window *record = LOAD(state.record);
    uint64_t number = record ? __atomic_add_fetch(&record->calls, 1, __ATOMIC_RELAXED) : 0;
    if (number >= window.first && !LOAD(state.has_opened))
        open_window();
    return number && number == window.last;
}

bool window_rehearse_call(void)
{
    static uint64_t calls;
    __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    return false;
}

void window_close(void)
{
    uint64_t now = clock_ticks();
    int saved = errno;
    file_lock();
    struct trace_snapshot *snapshot = LOAD(window_is_shut) ? NULL : take_snapshot();
    STORE(window_is_shut, true);
    if (snapshot)
        STORE(snapshot->ticks, now);
    file_unlock();
    errno = saved;
}

void window_close_with(uint64_t id)
{
    STORE(state.closing_id, id);
}

void window_note_end(uint64_t id)
{
    if (UNLIKELY(id == LOAD(state.closing_id)))
        window_close();
}

void window_forget(void)
{
    memset(&state, 0, sizeof state);
    window_is_shut = window.label;
}
