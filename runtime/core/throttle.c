/* The recorder has a rule of its own, in record/sampling.c. Under any other tool,
 * a label is switched off once it has had so many calls, and their mean time is below a limit. The
 * calls are counted exactly. Reading the precise clock twice in each would cost more than recording
 * it, so their total time is estimated in two ways, and the larger figure counts:
 *
 * - One call in 16 is timed precisely, and stands for 16. This is accurate where calls are alike,
 *   but is likely to miss a rare call that is very long.
 * - The others read the kernel's coarse clock, which is cheap, and moves every 1 to 10 ms. It
 *   cannot miss a long call, and a short one meets a step as often as its length deserves. So the
 *   sum is right on average, whatever the calls are like, but rough.
 *
 * Where NVGEN_THROTTLE's figures leave too few samples or steps for that, every call is timed
 * precisely. */
#include "core/throttle.h"

#include "core/lock.h"
#include "core/recorder.h"
#include "core/settings.h"
#include "core/slots.h"
#include "core/startup.h"
#include "core/tool.h"

#include <string.h>

#define MARK_COLOR 0xFFD62728

enum {
    CALLS_PER_SAMPLE = 16,
    FEWEST_SAMPLES = 512,
    SHORTEST_TOTAL_NS = 50000000, /* five steps of the slowest coarse clock */
    LONG_CALL_NS = 1000000,       /* such a sample stands for itself alone */
    IS_PRECISE = 1                /* the lowest bit of a frame's `began` tells its clock */
};

struct nvgen_watch {
    struct nvgen_tally *tally;
    nvgen_begin_fn *begin;
    nvgen_end_fn *end;
    bool is_sampling;
    struct nvgen_watch *next;
    const struct nvgen_range *range, **on;
};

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

/* Multiples of the golden ratio spread the samples evenly, and keep step with no period that the
 * program's calls may have. */
static bool is_sample(uint64_t call)
{
    return call * GOLDEN_RATIO <= UINT64_MAX / CALLS_PER_SAMPLE;
}

/* The tool's own time is left out at both ends. */
static void begin_timed(void *domain, const struct nvgen_event *event)
{
    struct nvgen_frame *frame = nvgen_thread()->top;
    const struct nvgen_watch *watch = frame->range->watch;
    bool is_precise = !watch->is_sampling || is_sample(LOAD(watch->tally->calls));
    watch->begin(domain, event);
    frame->began = is_precise ? clock_ns(CLOCK_MONOTONIC) | IS_PRECISE
                              : clock_ns(CLOCK_MONOTONIC_COARSE) & ~(uint64_t)IS_PRECISE;
}

static void add_time(const struct nvgen_watch *watch, uint64_t began)
{
    struct nvgen_tally *tally = watch->tally;
    uint64_t ns;
    if (began & IS_PRECISE) {
        ns = (clock_ns(CLOCK_MONOTONIC) | IS_PRECISE) - began;
        uint64_t weight = watch->is_sampling && ns < LONG_CALL_NS ? CALLS_PER_SAMPLE : 1;
        __atomic_add_fetch(&tally->sampled_ns, ns * weight, __ATOMIC_RELAXED);
    } else {
        ns = (clock_ns(CLOCK_MONOTONIC_COARSE) & ~(uint64_t)IS_PRECISE) - began;
    }
    if (ns)
        __atomic_add_fetch(&tally->ns, ns, __ATOMIC_RELAXED);
}

static bool has_short_calls(const struct nvgen_tally *tally, uint64_t calls)
{
    return LOAD(tally->ns) / calls < nvgen_throttle.mean_ns &&
           LOAD(tally->sampled_ns) / calls < nvgen_throttle.mean_ns;
}

static void end_timed(void *domain)
{
    const struct nvgen_frame *frame = nvgen_thread()->top + 1;
    struct nvgen_watch *watch = frame->range->watch;
    struct nvgen_tally *tally = watch->tally;
    add_time(watch, frame->began);
    uint64_t calls = __atomic_add_fetch(&tally->calls, 1, __ATOMIC_RELAXED);
    watch->end(domain);
    if (calls >= nvgen_throttle.calls && has_short_calls(tally, calls) &&
        !LOAD(tally->is_throttled))
        nvgen_with_lock(switch_off, watch);
}

/* The sites of that range are bound again, to a way in that looks for a pass. */
static void start_counting(void *data)
{
    struct nvgen_range *range = data;
    if (range->number)
        return;
    STORE(range->number, LOAD(range->tally->number));
    nvgen_slots_reset(range);
    if (!range->tally->is_throttled && nvgen_recorder->has_timeline())
        leave_mark(range);
    range->tally->is_throttled = true;
}

static void end_sampled(void *domain)
{
    struct nvgen_thread *thread = nvgen_thread();
    const struct nvgen_range *range = thread->top[1].range;
    const nvgen_innermost *innermost =
        nvgen_recorder->pop(domain, &range->tally->number, &nvgen_throttle);
    if (LIKELY(!innermost))
        return;
    thread->innermost = innermost;
    if (!LOAD(range->number))
        nvgen_first_call(start_counting, (void *)range);
}

void nvgen_throttle_watch(struct nvgen_range *range, const struct nvgen_range **on,
                          struct nvgen_tally *tally)
{
    if (nvgen_recorder) {
        if (nvgen_throttle.calls && range->kind == NVGEN_KIND_SCOPED) {
            range->tally = tally;
            range->end = end_sampled;
        }
        return;
    }
    if (tally->is_throttled)
        *on = NULL;
    if (!*on || !nvgen_throttle.calls || range->kind == NVGEN_KIND_MARK ||
        !(range->watch = nvgen_locked_allocate(sizeof *range->watch)))
        return;
    bool is_sampling = nvgen_throttle.calls / CALLS_PER_SAMPLE >= FEWEST_SAMPLES &&
                       nvgen_throttle.mean_ns >= SHORTEST_TOTAL_NS / nvgen_throttle.calls;
    *range->watch = (struct nvgen_watch){tally,          range->begin, range->end, is_sampling,
                                         tally->watches, range,        on};
    tally->watches = range->watch;
    range->begin = begin_timed;
    range->end = end_timed;
}
