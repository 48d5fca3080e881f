#include "report/read/durations.h"

#include <string.h>

/* Each doubling of the time has this many buckets. */
enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS };

static uint32_t index_for(uint64_t ns)
{
    uint32_t shift = ns < STEPS ? 0 : (uint32_t)(63 - STEP_BITS - __builtin_clzll(ns));
    return shift * STEPS + (uint32_t)(ns >> shift);
}

static uint64_t middle_of(uint32_t index)
{
    uint32_t shift = index < STEPS ? 0 : index / STEPS - 1;
    return ((uint64_t)(index - shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

void add_timing(struct durations *durations, struct timing timing)
{
    if (!timing.count)
        return;
    if (!durations->count || timing.min_ns < durations->min_ns)
        durations->min_ns = timing.min_ns;
    if (timing.max_ns > durations->max_ns)
        durations->max_ns = timing.max_ns;
    durations->count += timing.count;

    uint32_t index = index_for(timing.ns);
    size_t low = 0, count = durations->buckets.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (durations->buckets.items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == count || durations->buckets.items[low].index != index) {
        push(&durations->buckets, {0});
        struct bucket *at = &durations->buckets.items[low];
        memmove(at + 1, at, (count - low) * sizeof *at);
        *at = (struct bucket){.index = index};
    }
    durations->buckets.items[low].count += timing.count;
}

uint64_t quantile_ns(const struct durations *durations, unsigned percent)
{
    uint64_t longer = (uint64_t)((__uint128_t)durations->count * (100 - percent) / 100), seen = 0;
    each (bucket, durations->buckets) {
        seen += bucket->count;
        if (longer && seen >= durations->count - longer) {
            uint64_t ns = middle_of(bucket->index);
            ns = ns < durations->min_ns ? durations->min_ns : ns;
            return ns < durations->max_ns ? ns : durations->max_ns;
        }
    }
    return durations->max_ns;
}
