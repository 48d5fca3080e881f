#include "core/throttle.h"

#include "core/lock.h"
#include "core/recorder.h"
#include "core/settings.h"
#include "core/slots.h"
#include "core/tool.h"

#include <string.h>
#include <time.h>

#define MARK_COLOR 0xFFD62728

struct nvgen_watch {
    struct nvgen_tally *tally;
    struct nvgen_watch *next;
    const struct nvgen_range *range, **on;
    nvgen_begin_fn *begin;
    nvgen_end_fn *end;
};

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void leave_mark(const struct nvgen_range *range)
{
    static const char start[] = NVGEN_THROTTLED_MARK;
    char *text = nvgen_locked_allocate(sizeof start + strlen(range->label) + 1);
    if (!text || !nvgen_tool->mark)
        return;
    *stpcpy(stpcpy(text, start), range->label) = ')';
    struct nvgen_event event;
    nvgen_tool->make_event(&event, text, NULL, MARK_COLOR, 0);
    nvgen_tool->mark(range->domain, &event);
}

static void switch_off(void *data)
{
    const struct nvgen_watch *last = data;
    struct nvgen_tally *tally = last->tally;
    if (tally->is_throttled)
        return;
    STORE(tally->is_throttled, true);
    for (struct nvgen_watch *watch = tally->watches; watch; watch = watch->next) {
        STORE(*watch->on, NULL);
        nvgen_slots_reset(watch->range);
    }
    leave_mark(last->range);
}

/* The tool's own time is left out at both ends. */
static void begin_timed(void *domain, const struct nvgen_event *event)
{
    struct nvgen_frame *frame = nvgen_thread()->top;
    frame->range->watch->begin(domain, event);
    frame->began = now();
}

static void end_timed(void *domain)
{
    const struct nvgen_frame *frame = nvgen_thread()->top + 1;
    struct nvgen_watch *watch = frame->range->watch;
    struct nvgen_tally *tally = watch->tally;
    uint64_t ns = __atomic_add_fetch(&tally->ns, now() - frame->began, __ATOMIC_RELAXED);
    uint64_t calls = __atomic_add_fetch(&tally->calls, 1, __ATOMIC_RELAXED);
    watch->end(domain);
    if (calls >= nvgen_throttle.calls && ns / calls < nvgen_throttle.mean_ns &&
        !LOAD(tally->is_throttled))
        nvgen_with_lock(switch_off, watch);
}

void nvgen_throttle_watch(struct nvgen_range *range, const struct nvgen_range **on,
                          struct nvgen_tally *tally)
{
    if (tally->is_throttled)
        *on = NULL;
    if (!*on || !nvgen_throttle.calls || range->kind == NVGEN_KIND_MARK ||
        !(range->watch = nvgen_locked_allocate(sizeof *range->watch)))
        return;
    *range->watch =
        (struct nvgen_watch){tally, tally->watches, range, on, range->begin, range->end};
    tally->watches = range->watch;
    range->begin = begin_timed;
    range->end = end_timed;
}
