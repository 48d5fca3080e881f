#define NVTX_NO_IMPL
#include "payloads.h"

#include "decode.h"
#include "problems.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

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
    static const struct key key = {.name = "payload"};
    struct fields fields = {payload->domain, out, out + PAYLOAD_ROOM, false};
    uint64_t bits;
    enum trace_field type = read_number(payload, &bits);
    if (type)
        fields_add_number(&fields, &key, type, bits);
    else if (!decode(payload, &fields, NULL))
        fields_lose(&fields, &key, "has an unknown type or schema");
    while ((size_t)(fields.at - out) % sizeof bits)
        *fields.at++ = TRACE_NO_FIELD;
    return (size_t)(fields.at - out);
}

void payload_describe(const struct payload *payload, struct description *description)
{
    *description = (struct description){0};
    decode(payload, NULL, description);
}

static bool is_label(struct text text, const char *label)
{
    char piece[32];
    for (size_t length; !text_is_empty(&text); label += length) {
        length = (size_t)(put_text(piece, piece + sizeof piece, &text) - piece);
        if (strncmp(piece, label, length) != 0)
            return false;
    }
    return !*label;
}

void payload_check_end(const struct payload *payload, const char *label, uint32_t color)
{
    struct description given;
    payload_describe(payload, &given);
    if ((given.message.bytes && !is_label(given.message, label)) ||
        (given.color && given.color != color))
        problem_count(TRACE_IGNORED, payload->domain, "a new label or colour at a range's end");
}
