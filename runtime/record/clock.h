/* The cheapest steady clock that the machine has. The trace's header gives its rate. */
#ifndef NVGEN_CLOCK_H
#define NVGEN_CLOCK_H

#include "core/support.h"

extern bool clock_has_counter;

/* On x86-64, only if clock_has_counter. */
static inline uint64_t clock_counter(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return clock_ns(CLOCK_MONOTONIC);
#endif
}

static inline uint64_t clock_ticks(void)
{
    return __builtin_expect(clock_has_counter, 1) ? clock_counter() : clock_ns(CLOCK_MONOTONIC);
}

/* Counters of two cores may be a few ticks apart. */
static inline uint64_t clock_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

void clock_start(void);

/* Gives a tick's length, measured over all the time since clock_start, so it gets better as the
 * process runs. In the header's fixed point: floating point would touch the program's exception
 * flags. False, with the last good length, if the counter has strayed from the system's clock.
 * Needs the file's lock. */
bool clock_measure(uint64_t *tick_length);

/* By the length that was last measured. */
uint64_t clock_to_ns(uint64_t ticks);
uint64_t clock_to_ticks(uint64_t ns);

#endif
