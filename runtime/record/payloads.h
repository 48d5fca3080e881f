/* An event's payload, as the trace's fields: NVTX's single number, or the data of its payload
 * extension. What cannot be kept counts as a problem. */
#ifndef NVGEN_PAYLOADS_H
#define NVGEN_PAYLOADS_H

#include "names.h"
#include "text.h"
#include "trace_format.h"

/* As in the event's attributes. */
struct payload {
    int32_t type; /* 0 for none */
    int32_t parts;
    uint64_t value;
    const struct name *domain; /* whose schemas it follows */
};

enum { PAYLOAD_ROOM = 10 * 1024 };

/* Filled up with zeros to whole words. Gives the size. */
size_t payload_write(const struct payload *payload, char out[PAYLOAD_ROOM]);

/* 0 unless it is a single integer above 0. */
uint64_t payload_bytes(const struct payload *payload);

/* What a payload says in place of the event's attributes. All may be 0. */
struct description {
    struct text message;
    const char *schema_name;
    uint32_t color, category;
    uint64_t begin, end, instant; /* in the recorder's ticks, unless they are of another clock */
    bool has_other_clock;
    bool is_incomplete; /* some of it could not be read */
};

void payload_describe(const struct payload *payload, struct description *description);

/* NVTX lets a range's end change its label and colour, but its node has counted it by then. */
void payload_check_end(const struct payload *payload, const char *label, uint32_t color);

#endif
