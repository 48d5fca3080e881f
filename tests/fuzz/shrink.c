/* Copies a process's file from stdin to stdout without the room that the recorder left for more
 * events, where most mutations would otherwise land. It trusts the file. */
#include "record/trace_format.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

static _Alignas(TRACE_ALIGNMENT) char in[LARGEST_FILE], out[LARGEST_FILE];

/* The new offsets, by the old ones in units of TRACE_ALIGNMENT. */
static uint64_t offsets[LARGEST_FILE / TRACE_ALIGNMENT];

static void move(uint64_t *offset)
{
    *offset = offsets[*offset / TRACE_ALIGNMENT];
}

static void move_subjects(struct trace_events *chunk)
{
    for (char *at = (char *)(chunk + 1), *end = at + chunk->used; at < end;) {
        struct trace_event *event = (void *)at;
        event->subject = (uint32_t)(offsets[event->subject] / TRACE_ALIGNMENT);
        if (event->type == TRACE_MOVE)
            move((uint64_t *)(event + 1));
        at += sizeof *event + event->words * sizeof(uint64_t);
    }
}

static void move_references(struct trace_record *record)
{
    if (record->type == TRACE_NODE) {
        move(&((struct trace_node *)record)->parent);
    } else if (record->type == TRACE_HOLDER) {
        move(&((struct trace_holder *)record)->node);
        move(&((struct trace_holder *)record)->space);
    } else if (record->type == TRACE_EVENTS) {
        move_subjects((struct trace_events *)record);
    }
}

static uint32_t size_in_use(const struct trace_record *record)
{
    if (record->type != TRACE_EVENTS)
        return record->type == TRACE_PADDING ? TRACE_ALIGNMENT : record->size;
    size_t size = sizeof(struct trace_events) + ((const struct trace_events *)record)->used;
    return (uint32_t)((size + TRACE_ALIGNMENT - 1) / TRACE_ALIGNMENT * TRACE_ALIGNMENT);
}

int main(void)
{
    const struct trace_header *old = (const void *)in;
    if (fread(in, 1, sizeof in, stdin) < old->end || !old->end)
        return 1;
    struct trace_header *header = memcpy(out, in, old->size);
    header->end = old->size;
    for (uint64_t at = old->size; at < old->end;) {
        const struct trace_record *record = (const void *)(in + at);
        struct trace_record *kept = memcpy(out + header->end, record, size_in_use(record));
        kept->size = size_in_use(record);
        offsets[at / TRACE_ALIGNMENT] = header->end;
        header->end += kept->size;
        at += record->size;
    }
    for (uint64_t at = header->size; at < header->end;) {
        struct trace_record *record = (void *)(out + at);
        move_references(record);
        at += record->size;
    }
    return fwrite(out, header->end, 1, stdout) != 1;
}
