#include "timeline.h"

#include "file.h"
#include "window.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_CHUNK = 16 * 1024, LARGEST_CHUNK = 256 * 1024 };

bool timeline_wanted;

static void advise(const struct trace_events *chunk, int advice)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = ((uintptr_t)chunk + page - 1) / page * page;
    uintptr_t end = ((uintptr_t)chunk + chunk->record.size) / page * page;
    if (end > start)
        madvise((void *)start, end - start, advice);
}

/* A full chunk stays in the file, but leaves the program's resident memory. */
static bool next_chunk(struct timeline *timeline)
{
    if (timeline->failed)
        return false;
    int saved = errno;
    size_t size = timeline->chunk ? 2 * (size_t)timeline->chunk->record.size : FIRST_CHUNK;
    struct trace_events fixed = {.record.type = TRACE_EVENTS, .thread = timeline->thread};
    if (timeline->chunk)
        advise(timeline->chunk, MADV_DONTNEED);
    file_lock();
    timeline->chunk =
        file_reserve(&fixed.record, sizeof fixed, size < LARGEST_CHUNK ? size : LARGEST_CHUNK);
    file_unlock();
#ifdef MADV_POPULATE_WRITE
    if (timeline->chunk)
        advise(timeline->chunk, MADV_POPULATE_WRITE);
#endif
    errno = saved;
    timeline->failed = !timeline->chunk;
    return timeline->chunk;
}

/* Whether an event with words of so many bytes fits into the chunk. */
static inline bool has_room(const struct timeline *timeline, size_t size)
{
    const struct trace_events *chunk = timeline->chunk;
    return chunk &&
           sizeof *chunk + chunk->used + sizeof(struct trace_event) + size <= chunk->record.size;
}

static inline bool is_left_out(const struct timeline *timeline, uint64_t subject)
{
    return !subject || (LOAD(window_is_shut) && !timeline->is_rehearsed);
}

/* Gives the place for the event's words. */
static inline uint64_t *begin_event(struct timeline *timeline)
{
    timeline->last = (void *)((char *)(timeline->chunk + 1) + timeline->chunk->used);
    return (uint64_t *)(timeline->last + 1);
}

static inline void commit(struct timeline *timeline, enum trace_event_type type, uint64_t subject,
                          uint64_t ticks, size_t words)
{
    *timeline->last = (struct trace_event){ticks, (uint32_t)(subject / TRACE_ALIGNMENT),
                                           (uint16_t)type, (uint16_t)words};
    STORE(timeline->chunk->used,
          timeline->chunk->used + sizeof *timeline->last + words * sizeof(uint64_t));
}

void timeline_adopt(struct timeline *timeline)
{
    timeline->thread = (uint32_t)syscall(SYS_gettid);
    if (timeline->chunk)
        timeline_add(timeline, TRACE_SWITCH, TRACE_ALIGNMENT, 0, timeline->thread, NULL);
}

/* Out of line, so that the usual event saves no registers. */
__attribute__((noinline)) static void add_slowly(struct timeline *timeline,
                                                 enum trace_event_type type, uint64_t subject,
                                                 uint64_t ticks, uint64_t word,
                                                 const struct payload *payload)
{
    bool has_payload = payload && payload->type;
    if (!has_room(timeline, sizeof word + (has_payload ? PAYLOAD_ROOM : 0)) &&
        !next_chunk(timeline))
        return;
    uint64_t *words = begin_event(timeline);
    words[0] = word;
    size_t count = trace_event_has_word(type);
    if (has_payload)
        count += payload_write(payload, (char *)(words + count)) / sizeof word;
    commit(timeline, type, subject, ticks, count);
}

void timeline_add(struct timeline *timeline, enum trace_event_type type, uint64_t subject,
                  uint64_t ticks, uint64_t word, const struct payload *payload)
{
    if (is_left_out(timeline, subject))
        return;
    if (UNLIKELY((payload && payload->type) || !has_room(timeline, sizeof word)))
        return add_slowly(timeline, type, subject, ticks, word, payload);
    *begin_event(timeline) = word;
    commit(timeline, type, subject, ticks, trace_event_has_word(type));
}

uint64_t *timeline_add_counters(struct timeline *timeline, const struct trace_extra *extra,
                                uint64_t offset, uint64_t ticks)
{
    if (is_left_out(timeline, offset) ||
        (!has_room(timeline, sizeof ticks + TRACE_COUNTERS_SIZE) && !next_chunk(timeline)))
        return NULL;
    uint64_t *words = begin_event(timeline);
    words[0] = ticks;
    memcpy(words + 1, (const char *)extra + TRACE_COUNTERS_AT, TRACE_COUNTERS_SIZE);
    commit(timeline, TRACE_COUNTERS, offset, ticks, 1 + TRACE_COUNTERS_SIZE / sizeof ticks);
    return words;
}

void timeline_mend(struct timeline *timeline, const struct path *top)
{
    if (timeline->top_before == top && timeline->last)
        STORE(timeline->chunk->used,
              (uint32_t)((char *)timeline->last - (char *)(timeline->chunk + 1)));
    timeline_end_change(timeline);
}
