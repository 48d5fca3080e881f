#include "core/throttle.h"

#include "core/lock.h"
#include "core/recorder.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/slots.h"
#include "core/tool.h"

#include <string.h>
#include <time.h>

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
    nvgen_tool->make_event(&event, text, NULL, nvgen_automatic_color(range->label), 0);
    nvgen_tool->mark(range->domain, &event);
}

static void switch_off(void *data)
{
    struct nvgen_tally *tally = data;
    if (tally->is_throttled)
        return;
    STORE(tally->is_throttled, true);
    for (struct nvgen_site_record *site = tally->sites; site; site = site->watch.next) {
        STORE(site->on, NULL);
        nvgen_slots_reset(&site->range);
    }
    leave_mark(&tally->sites->range);
}

/* A record starts with its range. The tool's own time is left out at both ends. */
static void begin_timed(void *domain, const struct nvgen_event *event)
{
    struct nvgen_frame *frame = nvgen_thread()->top;
    ((const struct nvgen_site_record *)frame->range)->watch.begin(domain, event);
    frame->began = now();
}

static void end_timed(void *domain)
{
    const struct nvgen_frame *frame = nvgen_thread()->top + 1;
    const struct nvgen_watch *watch = &((const struct nvgen_site_record *)frame->range)->watch;
    struct nvgen_tally *tally = watch->tally;
    uint64_t ns = __atomic_add_fetch(&tally->ns, now() - frame->began, __ATOMIC_RELAXED);
    uint64_t calls = __atomic_add_fetch(&tally->calls, 1, __ATOMIC_RELAXED);
    watch->end(domain);
    if (calls >= nvgen_throttle.calls && ns / calls < nvgen_throttle.mean_ns &&
        !LOAD(tally->is_throttled))
        nvgen_with_lock(switch_off, tally);
}

void nvgen_throttle_watch(struct nvgen_site_record *site, struct nvgen_tally *tally)
{
    struct nvgen_range *range = &site->range;
    if (!nvgen_throttle.calls || range->kind == NVGEN_KIND_MARK)
        return;
    if (tally->is_throttled) {
        site->on = NULL;
        return;
    }
    site->watch = (struct nvgen_watch){tally, tally->sites, range->begin, range->end};
    tally->sites = site;
    range->begin = begin_timed;
    range->end = end_timed;
}
