#define NVTX_NO_IMPL
#include "payloads.h"

#include "schemas.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

enum { LONGEST_TEXT = 1024 };

static char *start_field(struct field_writer *writer, enum trace_field type, const char *name,
                         size_t size)
{
    size_t length = strlen(name) + 1;
    if (1 + length + size > (size_t)(writer->end - writer->at))
        return NULL;
    *writer->at = (char)type;
    char *value = mempcpy(writer->at + 1, name, length);
    writer->at = value + size;
    return value;
}

void write_number(struct field_writer *writer, enum trace_field type, const char *name,
                  uint64_t bits)
{
    char *value = start_field(writer, type, name, sizeof bits);
    if (value)
        memcpy(value, &bits, sizeof bits);
}

void write_text(struct field_writer *writer, const char *name, const char *text, size_t most)
{
    size_t length = strnlen(text, most < LONGEST_TEXT ? most : LONGEST_TEXT);
    char *value = start_field(writer, TRACE_TEXT, name, length + 1);
    if (value)
        *(char *)mempcpy(value, text, length) = '\0';
}

/* The narrow ones are at the start of the attributes' union. */
static enum trace_field read_number(const struct payload *payload, uint64_t *bits)
{
    uint32_t narrow;
    memcpy(&narrow, &payload->value, sizeof narrow);
    *bits = payload->value;
    switch (payload->type) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
        return TRACE_UNSIGNED;
    case NVTX_PAYLOAD_TYPE_INT64:
        return TRACE_SIGNED;
    case NVTX_PAYLOAD_TYPE_DOUBLE:
        return TRACE_DOUBLE;
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
        return *bits = narrow, TRACE_UNSIGNED;
    case NVTX_PAYLOAD_TYPE_INT32:
        return *bits = (uint64_t)(int32_t)narrow, TRACE_SIGNED;
    case NVTX_PAYLOAD_TYPE_FLOAT:
        return *bits = narrow, TRACE_FLOAT;
    default:
        return TRACE_NO_FIELD;
    }
}

uint64_t payload_bytes(const struct payload *payload)
{
    uint64_t bits;
    enum trace_field type = read_number(payload, &bits);
    return (type == TRACE_UNSIGNED || type == TRACE_SIGNED) && bits <= INT64_MAX ? bits : 0;
}

size_t payload_write(const struct payload *payload, char out[PAYLOAD_ROOM])
{
    struct field_writer writer = {out, out + PAYLOAD_ROOM};
    uint64_t bits;
    enum trace_field type = read_number(payload, &bits);
    if (type)
        write_number(&writer, type, "payload", bits);
    else
        schemas_write(&writer, payload);
    while ((size_t)(writer.at - out) % sizeof bits)
        *writer.at++ = TRACE_NO_FIELD;
    return (size_t)(writer.at - out);
}
