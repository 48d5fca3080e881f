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

static inline void *room_for(struct timeline *timeline, size_t size)
{
    struct trace_events *chunk = timeline->chunk;
    if (UNLIKELY(!chunk || sizeof *chunk + chunk->used + size > chunk->record.size) &&
        !next_chunk(timeline))
        return NULL;
    return (char *)(timeline->chunk + 1) + timeline->chunk->used;
}

void timeline_adopt(struct timeline *timeline)
{
    timeline->thread = (uint32_t)syscall(SYS_gettid);
    if (timeline->chunk)
        timeline_add(timeline, TRACE_SWITCH, TRACE_ALIGNMENT, 0, timeline->thread, NULL);
}

void timeline_add(struct timeline *timeline, enum trace_event_type type, uint64_t subject,
                  uint64_t ticks, uint64_t word, const struct payload *payload)
{
    if (LOAD(window_is_shut) && !timeline->is_rehearsed)
        return;
    bool has_word = trace_event_has_word(type), has_payload = payload && payload->type;
    struct trace_event *event =
        subject ? room_for(timeline, sizeof *event + sizeof word + (has_payload ? PAYLOAD_ROOM : 0))
                : NULL;
    if (!event)
        return;
    uint64_t *words = (uint64_t *)(event + 1);
    words[0] = word;
    size_t count = has_word;
    if (UNLIKELY(has_payload))
        count += payload_write(payload, (char *)(words + count)) / sizeof word;
    *event = (struct trace_event){ticks, (uint32_t)(subject / TRACE_ALIGNMENT), (uint16_t)type,
                                  (uint16_t)count};
    STORE(timeline->chunk->used, timeline->chunk->used + sizeof *event + count * sizeof word);
}
