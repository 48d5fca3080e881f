/* Rare work is timed whenever it happens. Expressions come with every call, and two reads of the
 * clock would cost as much as a simple one. So each site's are timed in every call while they are
 * slow, and otherwise in one call of about 32, which stands for those that were left out. */
#include "core/own_time.h"

enum { SLOW_NS = 2000, MEAN_GAP = 32, SITE_BITS = 8 };

struct nvgen_stopwatch {
    uint64_t began, clock_ns, samples;
    struct gap {
        uint8_t left, length;
    } * timed, gaps[1 << SITE_BITS]; /* sites that share one are sampled together */
};

static uint64_t untold_ns; /* from before the recorder's file was opened */

/* A clock that stands still during the work that has been counted. */
static uint64_t program_ns(const struct nvgen_thread *thread)
{
    return clock_ns(CLOCK_MONOTONIC) - thread->own_ns;
}

uint64_t nvgen_own_work_begin(void)
{
    return nvgen_recorder_may_come() ? program_ns(nvgen_thread()) : 0;
}

void nvgen_own_work_end(uint64_t began)
{
    if (!began)
        return;
    struct nvgen_thread *thread = nvgen_thread();
    uint64_t now = program_ns(thread), ns = now > began ? now - began : 0;
    const struct nvgen_services *recorder = LOAD(nvgen_recorder);
    thread->own_ns += ns;
    if (recorder)
        recorder->spend(ns + __atomic_exchange_n(&untold_ns, 0, __ATOMIC_RELAXED), false);
    else
        __atomic_add_fetch(&untold_ns, ns, __ATOMIC_RELAXED);
}

void nvgen_expressions_begin_slowly(struct nvgen_thread *thread, const void *site)
{
    static unsigned key;
    struct nvgen_stopwatch *watch = nvgen_state(thread, &key, sizeof *watch);
    if (!watch)
        return;
    struct gap *gap = &watch->gaps[(uintptr_t)site * GOLDEN_RATIO >> (64 - SITE_BITS)];
    if (LIKELY(gap->left)) {
        gap->left--;
        return;
    }
    uint64_t before = program_ns(thread);
    watch->began = program_ns(thread);
    watch->clock_ns = watch->began - before;
    watch->timed = gap;
    thread->stopwatch = watch;
}

/* A slow call among quick ones stands for itself alone: its thread may have been preempted. */
uint64_t nvgen_expressions_end_slowly(struct nvgen_thread *thread)
{
    struct nvgen_stopwatch *watch = thread->stopwatch;
    uint64_t ns = program_ns(thread) - watch->began;
    ns = ns > watch->clock_ns ? ns - watch->clock_ns : 0;
    struct gap *gap = watch->timed;
    uint64_t others_ns = gap->length * (ns < SLOW_NS ? ns : SLOW_NS);
    gap->left = gap->length =
        ns < SLOW_NS ? (uint8_t)((++watch->samples * GOLDEN_RATIO >> 32) * 2 * MEAN_GAP >> 32) : 0;
    thread->stopwatch = NULL;
    return ns + others_ns;
}
