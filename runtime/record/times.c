#include "times.h"

#include "file.h"

#include <errno.h>

/* A record with a full counter is replaced, and stays in the file. */
struct doubling {
    struct trace_times *record;
    struct doubling *next;
};

static struct nvgen_arena arena;

bool times_start(struct times *times, uint64_t node)
{
    static struct trace_times none = {.least = UINT64_MAX};
    *times = (struct times){.node = node};
    for (int i = 0; i < RECENT_TIMES; i++)
        times->recent[i] = &none;
    struct trace_last_call fixed = {.record.type = TRACE_LAST_CALL,
                                    .node = (uint32_t)(node / TRACE_ALIGNMENT),
                                    .ticks = TRACE_NO_CALL};
    file_lock();
    times->last = node ? file_reserve(&fixed.record, sizeof fixed, sizeof fixed) : NULL;
    if (!times->last && (times->last = nvgen_allocate(&arena, sizeof fixed)))
        *times->last = fixed;
    file_unlock();
    return times->last;
}

static bool takes(struct trace_times *record, uint64_t ticks)
{
    return times_doubling(LOAD(record->least)) == times_doubling(ticks) &&
           LOAD(*times_counter(record, ticks)) < FULL_COUNT;
}

static struct trace_times *find(struct times *times, uint64_t ticks)
{
    for (struct doubling *at = LOAD(times->doublings); at; at = at->next)
        if (takes(at->record, ticks))
            return at->record;
    return NULL;
}

static struct trace_times *append(struct times *times, uint64_t ticks)
{
    unsigned doubling = times_doubling(ticks);
    struct trace_times fixed = {.record.type = TRACE_TIMES,
                                .node = (uint32_t)(times->node / TRACE_ALIGNMENT),
                                .shift =
                                    doubling > TRACE_TIME_BITS ? doubling - TRACE_TIME_BITS : 0,
                                .least = ticks,
                                .most = ticks};
    struct doubling *added = times->node ? nvgen_allocate(&arena, sizeof *added) : NULL;
    if (!added || !(added->record = file_reserve(&fixed.record, sizeof fixed, sizeof fixed))) {
        file_set_flag(TRACE_TRUNCATED);
        STORE(times->node, 0);
        return NULL;
    }
    added->next = times->doublings;
    STORE(times->doublings, added);
    return added->record;
}

static struct trace_times *find_or_append(struct times *times, uint64_t ticks)
{
    struct trace_times *record = find(times, ticks);
    if (record || !LOAD(times->node))
        return record;
    int saved = errno;
    file_lock();
    if (!(record = find(times, ticks)))
        record = append(times, ticks);
    file_unlock();
    errno = saved;
    return record;
}

static bool replace(uint64_t *place, uint64_t old, uint64_t new)
{
    return __atomic_compare_exchange_n(place, &old, new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void times_add(struct times *times, uint64_t ticks)
{
    struct trace_times *record = find_or_append(times, ticks);
    if (!record)
        return;
    STORE(times->recent[times_doubling(ticks) % RECENT_TIMES], record);
    for (uint64_t old; ticks < (old = LOAD(record->least)) && !replace(&record->least, old, ticks);)
        continue;
    for (uint64_t old; ticks > (old = LOAD(record->most)) && !replace(&record->most, old, ticks);)
        continue;
    __atomic_add_fetch(times_counter(record, ticks), 1, __ATOMIC_RELEASE);
}
