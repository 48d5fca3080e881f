/* How long the single calls of one label took on one thread, whatever their paths. Each doubling of
 * the time that occurs has a record in the file. */
#ifndef NVGEN_TIMES_H
#define NVGEN_TIMES_H

#include "core/support.h"
#include "trace_format.h"

enum { RECENT_TIMES = 4, FULL_COUNT = INT32_MAX };

struct times {
    struct trace_times *recent[RECENT_TIMES]; /* by their doubling; never null */
    struct trace_last_call *last;
    struct doubling *doublings;
    uint64_t node; /* the offset of one with the label, or 0 once the file has no room */
};

/* False if memory has run out. Takes the file's lock. */
bool times_start(struct times *times, uint64_t node);

/* From any thread. It keeps errno. */
void times_add(struct times *times, uint64_t ticks);

static inline unsigned times_doubling(uint64_t ticks)
{
    return 63 ^ (unsigned)__builtin_clzll(ticks | (TRACE_TIME_STEPS - 1));
}

static inline uint32_t *times_counter(struct trace_times *record, uint64_t ticks)
{
    return &record->counts[(ticks >> record->shift) % TRACE_TIME_STEPS];
}

/* The record that times_add_quickly will try for that time. */
static inline const struct trace_times *times_likely_record(const struct times *times,
                                                            uint64_t ticks)
{
    return times->recent[times_doubling(ticks) % RECENT_TIMES];
}

/* False if it takes times_add. A time between a record's least and most belongs there, and changes
 * neither. `is_shared` if other threads may add meanwhile. */
static inline bool times_add_quickly(struct times *times, uint64_t ticks, bool is_shared)
{
#define READ(place) (is_shared ? LOAD(place) : (place))
    struct trace_times *record = READ(times->recent[times_doubling(ticks) % RECENT_TIMES]);
    if (UNLIKELY(ticks < READ(record->least)) || UNLIKELY(ticks > READ(record->most)))
        return false;
    uint32_t *counter = times_counter(record, ticks);
    if (is_shared)
        return LIKELY(LOAD(*counter) < FULL_COUNT) &&
               __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
    if (LIKELY(++*counter))
        return true;
    SIGNAL_FENCE(); /* taking it back is cheaper than a test beforehand */
    --*counter;
    return false;
#undef READ
}

/* For the label's own thread. A call is sorted in only when the next one ends: finding the counter
 * of a time that the clock has just given would hold up the next read of the clock. */
static inline void times_add_own(struct times *times, uint64_t ticks, bool is_shared)
{
    uint64_t before = times->last->ticks;
    if (UNLIKELY(!times_add_quickly(times, before, is_shared)) && before != TRACE_NO_CALL)
        times_add(times, before);
    SIGNAL_FENCE();
    times->last->ticks = ticks;
}

#endif
