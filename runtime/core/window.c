/* The recorder finds the window by itself. Another tool cannot count calls, but nsys can start and
 * stop its capture with a named range. So the runtime counts the label's calls, and holds a unique
 * range open from call FIRST to the end of call LAST.
 *
 * nsys knows nothing of a range that began before its capture. The scoped ranges around call FIRST
 * are therefore ended before the capture starts, and begun again inside it. The window's mark
 * follows them, which tells the report that they are no new calls. */
#include "core/window.h"

#include "core/environment.h"
#include "core/lock.h"
#include "core/palette.h"
#include "core/tool.h"
#include "core/window_option.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static struct window_option window;
static bool tells_tool;
static void *own_domain;
static struct nvgen_event trigger, opening_mark;
static uint64_t calls, *most_calls, trigger_id;
static uintptr_t last_position; /* of call LAST, while it is open */

/* The label's own functions, by its kind. */
static struct {
    nvgen_begin_fn *begin;
    nvgen_end_fn *end;
} original[3];

static bool was_pushed(const struct nvgen_frame *frame)
{
    const struct nvgen_range *range = frame->range;
    return range->kind == NVGEN_KIND_SCOPED && range->end != nvgen_end_nothing && *range->label;
}

static void open_window(const struct nvgen_frame *innermost)
{
    const struct nvgen_frame *frame = innermost;
    for (; frame->position && frame->position < ROOT_POSITION; frame--)
        if (was_pushed(frame))
            nvgen_tool->pop(frame->range->domain);
    STORE(trigger_id, nvgen_tool->start(own_domain, &trigger));
    while (frame++ < innermost)
        if (was_pushed(frame))
            nvgen_tool->push(frame->range->domain, &frame->range->event);
    nvgen_tool->mark(own_domain, &opening_mark);
}

static void close_window(void)
{
    nvgen_tool->end(own_domain, LOAD(trigger_id));
}

/* True for call LAST. `around` is the innermost frame that is not the call's own. */
static bool count_call(const struct nvgen_frame *around)
{
    uint64_t number = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    for (uint64_t most; most_calls && number > (most = LOAD(*most_calls));)
        __atomic_compare_exchange_n(most_calls, &most, number, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    if (number == window.first)
        open_window(around);
    return number == window.last;
}

static void begin_call(void *domain, const struct nvgen_event *event)
{
    const struct nvgen_frame *frame = nvgen_thread()->top;
    if (count_call(frame - 1))
        STORE(last_position, frame->position);
    original[frame->range->kind].begin(domain, event);
}

static void end_call(void *domain)
{
    const struct nvgen_frame *frame = nvgen_thread()->top + 1;
    original[frame->range->kind].end(domain);
    if (frame->position == LOAD(last_position)) {
        STORE(last_position, 0);
        close_window();
    }
}

/* A mark by hand has no frame, and a wrapper's frame for one is never pushed again. */
static void mark_call(void *domain, const struct nvgen_event *event)
{
    bool is_last = count_call(nvgen_thread()->top);
    original[NVGEN_KIND_MARK].begin(domain, event);
    if (is_last)
        close_window();
}

static void share_calls(const char *path)
{
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    void *shared =
        lseek(descriptor, 0, SEEK_END) == sizeof *most_calls
            ? mmap(NULL, sizeof *most_calls, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    most_calls = shared == MAP_FAILED ? NULL : shared;
    close(descriptor);
}

static void read_window(void)
{
    const char *value = nvgen_variable(WINDOW_VARIABLE);
    if (!value || !*value)
        return;
    window = window_parse(nvgen_copy(&nvgen_locked_arena, value));
    char *text = nvgen_locked_allocate(sizeof WINDOW_MARK + strlen(value) + 1);
    if (!window.label || !text || nvgen_recorder_recover || !nvgen_tool->mark ||
        !nvgen_tool->start || !nvgen_tool->end)
        return;
    *stpcpy(stpcpy(text, WINDOW_MARK), value) = ')';
    own_domain = nvgen_tool->add_domain ? nvgen_tool->add_domain(WINDOW_DOMAIN) : NULL;
    void *handle = nvgen_tool->add_label ? nvgen_tool->add_label(own_domain, WINDOW_RANGE) : NULL;
    nvgen_tool->make_event(&trigger, WINDOW_RANGE, handle, palette_color(WINDOW_RANGE), 0);
    nvgen_tool->make_event(&opening_mark, text, NULL, palette_color(WINDOW_RANGE), 0);
    tells_tool = true;
    share_calls(nvgen_variable(WINDOW_CALLS_VARIABLE));
}

bool nvgen_window_watch(struct nvgen_range *range)
{
    static bool has_read;
    if (!has_read)
        read_window();
    has_read = true;
    if (!window_names(&window, range->label))
        return false;
    if (tells_tool) {
        original[range->kind].begin = range->begin;
        original[range->kind].end = range->end;
        range->begin = range->kind == NVGEN_KIND_MARK ? mark_call : begin_call;
        range->end = range->kind == NVGEN_KIND_MARK ? range->end : end_call;
    }
    return true;
}
