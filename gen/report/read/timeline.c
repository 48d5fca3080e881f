#include "report/read/timeline.h"

struct taker {
    event_function *take;
    void *data;
};

static bool read_chunk(void *data, const struct trace_record *record, uint64_t offset)
{
    const struct taker *taker = data;
    const struct trace_events *chunk = (const void *)record;
    if (chunk->used > record->size - sizeof *chunk)
        return false;
    uint32_t thread = chunk->thread;
    const char *at = (const char *)(chunk + 1), *end = at + chunk->used;
    while (at + sizeof(struct trace_event) <= end) {
        const struct trace_event *stored = (const void *)at;
        const uint64_t *words = (const uint64_t *)(stored + 1);
        size_t size = sizeof *stored + stored->words * sizeof *words;
        bool has_word = trace_event_has_word(stored->type);
        if (size > (size_t)(end - at) || stored->words < has_word)
            return false;
        at += size;
        struct timeline_event event = {.type = stored->type,
                                       .thread = thread,
                                       .ticks = stored->ticks,
                                       .word = has_word ? *words : 0,
                                       .subject = (uint64_t)stored->subject * TRACE_ALIGNMENT,
                                       .fields = (const char *)(words + has_word),
                                       .fields_size = (stored->words - has_word) * sizeof *words,
                                       .offset = offset};
        if (event.type == TRACE_SWITCH)
            thread = (uint32_t)event.word;
        else if (!taker->take(taker->data, &event))
            return false;
    }
    return true;
}

bool read_timeline(const struct process_file *file, event_function *take, void *data)
{
    return read_records(file, true, read_chunk, &(struct taker){take, data});
}
