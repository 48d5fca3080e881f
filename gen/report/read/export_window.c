/* A range that began before the window needs the window's ends when it is read, so the events are
 * gone through once beforehand to count the label's calls. Where nsys captured only the window, the
 * runtime's mark stands in for the calls before the first. */
#include "report/read/export_window.h"

#include "base/diagnostics.h"

#include <inttypes.h>
#include <sys/param.h>

static const struct passage never_opened = {.from_ns = INT64_MAX, .to_ns = INT64_MIN};

struct finder {
    struct window_option window;
    bool is_marked, is_counting;
    passages *all;
    struct export_file *file;
    const struct export_process *process;
    struct passage passage;
    int64_t last_ns; /* of the process's events */
};

bool is_window_marker(const struct export_event *event)
{
    return event->range.kind == TRACE_MARK ? starts_with(event->range.label, WINDOW_MARK)
                                           : equal(event->range.label, WINDOW_RANGE);
}

static void enter_process(void *data, struct export_process *process)
{
    struct finder *finder = data;
    finder->process = process;
    finder->passage = never_opened;
    finder->passage.rank = process->rank;
    finder->is_counting = !finder->is_marked;
    finder->last_ns = INT64_MIN;
}

static void take_any(void *data, const struct export_event *event)
{
    struct finder *finder = data;
    finder->last_ns = MAX(finder->last_ns, event->end);
}

static void take_range(void *data, const struct export_event *event)
{
    struct finder *finder = data;
    struct passage *passage = &finder->passage;
    take_any(finder, event);
    if (!finder->is_counting && event->range.kind == TRACE_MARK && is_window_marker(event)) {
        finder->is_counting = true;
        passage->calls = finder->window.first - 1;
    }
    if (!finder->is_counting || !window_names(&finder->window, event->range.label))
        return;
    if (++passage->calls == finder->window.first) {
        passage->has_opened = true;
        passage->from_ns = event->start;
    }
    if (passage->calls == finder->window.last && !event->is_unclosed) {
        passage->has_closed = true;
        passage->to_ns = event->end;
    }
}

static void **slot_of(struct export_file *file, const struct export_process *process)
{
    return map_slot_by_numbers(&file->passages, "%" PRId64, process->id);
}

static void leave_process(void *data)
{
    struct finder *finder = data;
    if (finder->passage.has_opened && !finder->passage.has_closed)
        finder->passage.to_ns = finder->last_ns;
    push(finder->all, finder->passage);
    struct passage *kept = *slot_of(finder->file, finder->process) = NEW(struct passage);
    *kept = finder->passage;
}

static struct window_option captured_window(const struct profile *profile)
{
    each (file, profile->exports) {
        const char *mark = find_mark(*file, WINDOW_MARK "*)");
        size_t start = strlen(WINDOW_MARK);
        if (mark)
            return parse_window(copy_bytes(mark + start, strlen(mark) - start - 1));
    }
    return (struct window_option){0};
}

bool cut_exports(struct profile *profile, const char *path, passages *all)
{
    struct window_option captured = captured_window(profile), asked = profile->reading.window;
    if (captured.label && !accepts_window(path, captured, asked))
        return false;
    struct finder finder = {captured.label ? captured : asked, .is_marked = captured.label,
                            .all = all};
    if (!finder.window.label)
        return true;
    finder.window.label = as_utf8(finder.window.label);
    bool is_readable = false;
    each (file, profile->exports) {
        finder.file = *file;
        read_events(*file,
                    (struct export_listener){enter_process, take_range, take_any, leave_process,
                                             .wants_fields = false},
                    &finder);
        (*file)->is_cut = true;
        is_readable |= !(*file)->is_damaged;
    }
    profile->window = finder.window;
    return is_readable && require_opened(finder.window, *all);
}

struct passage passage_of(struct export_file *file, const struct export_process *process)
{
    if (!file->is_cut)
        return (struct passage){.has_opened = true, .from_ns = INT64_MIN, .to_ns = INT64_MAX};
    const struct passage *passage = *slot_of(file, process);
    return passage ? *passage : never_opened;
}

/* What starts just as call LAST ends comes after it, unless it takes no time. */
bool begins_inside(const struct passage *window, const struct export_event *event)
{
    int64_t start = event->work && event->thread ? event->launched : event->start;
    return start >= window->from_ns && (start < window->to_ns || event->end <= window->to_ns);
}

uint64_t ns_inside(const struct passage *window, int64_t start, int64_t end)
{
    start = MAX(start, window->from_ns);
    end = MIN(end, window->to_ns);
    return end > start ? (uint64_t)(end - start) : 0;
}
