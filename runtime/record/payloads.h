/* An event's payload: NVTX's single number, or the fields of its payload extension. */
#ifndef NVGEN_PAYLOADS_H
#define NVGEN_PAYLOADS_H

#include "trace_format.h"

#include <stdbool.h>
#include <stddef.h>

/* As in the event's attributes. */
struct payload {
    int32_t type; /* 0 for none */
    int32_t parts;
    uint64_t value;
};

enum { PAYLOAD_ROOM = 10 * 1024 };

/* As the trace's fields, filled up with zeros to whole words. Gives the size. */
size_t payload_write(const struct payload *payload, char out[PAYLOAD_ROOM]);

/* 0 unless it is a single integer above 0. */
uint64_t payload_bytes(const struct payload *payload);

/* Writes fields while there is room. */
struct field_writer {
    char *at, *end;
};

void write_number(struct field_writer *writer, enum trace_field type, const char *name,
                  uint64_t bits);
void write_text(struct field_writer *writer, const char *name, const char *text, size_t most);

#endif
