/* Puts a call's fields into an NVTX event. It follows NVTX's own headers. A standalone library's
 * support header holds a copy of this file, as it does of format.h.
 *
 * Text is in the payload itself, since nsys loses a field that points to it. It also loses whatever
 * follows a text. So the first part has all the numbers and then the first text, and each further
 * text is a part of its own. A toolkit or a tool with no schemas gets the first number alone. */
#ifndef NVGEN_PAYLOAD_H
#define NVGEN_PAYLOAD_H

#include "backend/format.h"

struct nvgen_number {
    uint16_t nvgen_place, nvgen_offset, nvgen_type;
};

/* A place is the index of a field's value among words, of which each field has `nvgen_stride`. */
struct nvgen_layout {
    size_t nvgen_number_count, nvgen_text_count, nvgen_part_count, nvgen_numbers_size, nvgen_stride;
    int32_t nvgen_first_type;
    struct nvgen_number nvgen_numbers[NVGEN_MOST_FIELDS];
    unsigned char nvgen_text_places[NVGEN_MOST_FIELDS];
    uint64_t *nvgen_schemas;
};

NVGEN_PRIVATE size_t nvgen_width_of(int nvgen_type)
{
    return nvgen_type == NVGEN_FIELD_INT32 || nvgen_type == NVGEN_FIELD_UINT32 ||
                   nvgen_type == NVGEN_FIELD_FLOAT
               ? sizeof(uint32_t)
               : sizeof(uint64_t);
}

#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME

/* A tool that lacks the extension answers with all ones. */
NVGEN_PRIVATE uint64_t nvgen_or_none(uint64_t nvgen_schema)
{
    return nvgen_schema == ~(uint64_t)0 ? 0 : nvgen_schema;
}

/* What the tool is given stays for good, since it need not copy it. */
NVGEN_PRIVATE const char *nvgen_name_for_tool(const char *nvgen_name,
                                              nvgen_allocate_fn *nvgen_memory)
{
    const char *nvgen_kept = nvgen_kept_text(nvgen_name, nvgen_memory);
    return nvgen_kept ? nvgen_kept : "";
}

NVGEN_PRIVATE uint64_t nvgen_add_enumeration(nvtxDomainHandle_t nvgen_domain,
                                             const struct nvgen_field *nvgen_of,
                                             nvgen_allocate_fn *nvgen_memory)
{
    const struct nvgen_enumerator *nvgen_list = nvgen_of->NVGEN_MEMBER(enumerators);
    size_t nvgen_count = 0, nvgen_width = nvgen_width_of(nvgen_of->NVGEN_MEMBER(type)), nvgen_i;
    nvtxPayloadEnum_t *nvgen_entries;
    nvtxPayloadEnumAttr_t nvgen_enumeration;
    while (nvgen_list[nvgen_count].NVGEN_MEMBER(name))
        nvgen_count++;
    if (!(nvgen_entries = (nvtxPayloadEnum_t *)nvgen_memory(nvgen_count * sizeof *nvgen_entries)))
        return 0;
    for (nvgen_i = 0; nvgen_i < nvgen_count; nvgen_i++) {
        uint64_t nvgen_bits = nvgen_list[nvgen_i].NVGEN_MEMBER(value);
        nvgen_entries[nvgen_i].name =
            nvgen_name_for_tool(nvgen_list[nvgen_i].NVGEN_MEMBER(name), nvgen_memory);
        nvgen_entries[nvgen_i].value =
            nvgen_width == sizeof(uint32_t) ? (uint32_t)nvgen_bits : nvgen_bits;
    }
    __builtin_memset(&nvgen_enumeration, 0, sizeof nvgen_enumeration);
    nvgen_enumeration.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                  NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                  NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE;
    nvgen_enumeration.entries = nvgen_entries;
    nvgen_enumeration.numEntries = nvgen_count;
    nvgen_enumeration.sizeOfEnum = nvgen_width;
    return nvgen_or_none(nvtxPayloadEnumRegister(nvgen_domain, &nvgen_enumeration));
}

NVGEN_PRIVATE uint64_t nvgen_add_schema(nvtxDomainHandle_t nvgen_domain,
                                        const struct nvgen_field *nvgen_fields,
                                        const struct nvgen_layout *nvgen_in, size_t nvgen_part,
                                        nvgen_allocate_fn *nvgen_memory)
{
    static const uint64_t nvgen_types[] = {
        NVTX_PAYLOAD_ENTRY_TYPE_INT32,   NVTX_PAYLOAD_ENTRY_TYPE_UINT32,
        NVTX_PAYLOAD_ENTRY_TYPE_INT64,   NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
        NVTX_PAYLOAD_ENTRY_TYPE_FLOAT,   NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
        NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING};
    size_t nvgen_numbers = nvgen_part ? 0 : nvgen_in->nvgen_number_count,
           nvgen_count = nvgen_numbers + (nvgen_in->nvgen_text_count > 0), nvgen_i;
    nvtxPayloadSchemaEntry_t *nvgen_entries =
        (nvtxPayloadSchemaEntry_t *)nvgen_memory((nvgen_count + 1) * sizeof *nvgen_entries);
    nvtxPayloadSchemaAttr_t nvgen_schema;
    if (!nvgen_entries)
        return 0;
    for (nvgen_i = 0; nvgen_i < nvgen_count; nvgen_i++) {
        size_t nvgen_place = nvgen_i < nvgen_numbers ? nvgen_in->nvgen_numbers[nvgen_i].nvgen_place
                                                     : nvgen_in->nvgen_text_places[nvgen_part];
        const struct nvgen_field *nvgen_of = &nvgen_fields[nvgen_place / nvgen_in->nvgen_stride];
        uint64_t nvgen_enumeration =
            nvgen_of->NVGEN_MEMBER(enumerators)
                ? nvgen_add_enumeration(nvgen_domain, nvgen_of, nvgen_memory)
                : 0;
        nvgen_entries[nvgen_i].name =
            nvgen_name_for_tool(nvgen_of->NVGEN_MEMBER(name), nvgen_memory);
        nvgen_entries[nvgen_i].type =
            nvgen_enumeration ? nvgen_enumeration : nvgen_types[nvgen_of->NVGEN_MEMBER(type)];
        nvgen_entries[nvgen_i].flags =
            nvgen_i < nvgen_numbers ? 0 : NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED;
    }
    __builtin_memset(&nvgen_schema, 0, sizeof nvgen_schema);
    nvgen_schema.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                             NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                             NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
    nvgen_schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC;
    nvgen_schema.entries = nvgen_entries;
    nvgen_schema.numEntries = nvgen_count;
    return nvgen_or_none(nvtxPayloadSchemaRegister(nvgen_domain, &nvgen_schema));
}

/* What an event's payload points to while the tool is being called. */
struct nvgen_payload_room {
    nvtxPayloadData_t nvgen_data[NVGEN_MOST_FIELDS];
    char nvgen_bytes[NVGEN_MOST_FIELDS * (NVGEN_LONGEST_TEXT + 1)];
};

NVGEN_PRIVATE void nvgen_set_part(nvtxPayloadData_t *nvgen_part, uint64_t nvgen_schema,
                                  const char *nvgen_from, const char *nvgen_stop)
{
    nvgen_part->schemaId = nvgen_schema;
    nvgen_part->size = (size_t)(nvgen_stop - nvgen_from);
    nvgen_part->payload = nvgen_from;
}

NVGEN_PRIVATE_APART void nvgen_put_texts(struct nvgen_payload_room *nvgen_room,
                                         const struct nvgen_layout *nvgen_in,
                                         const nvgen_word *nvgen_words)
{
    char *nvgen_from = nvgen_room->nvgen_bytes,
         *nvgen_at = nvgen_from + nvgen_in->nvgen_numbers_size;
    size_t nvgen_i;
    for (nvgen_i = 0; nvgen_i < nvgen_in->nvgen_text_count; nvgen_i++, nvgen_from = nvgen_at) {
        nvgen_at = nvgen_put_text(
            nvgen_at, (const char *)(uintptr_t)nvgen_words[nvgen_in->nvgen_text_places[nvgen_i]]);
        *nvgen_at++ = '\0';
        nvgen_set_part(&nvgen_room->nvgen_data[nvgen_i], nvgen_in->nvgen_schemas[nvgen_i],
                       nvgen_from, nvgen_at);
    }
}

NVGEN_PRIVATE void nvgen_attach_parts(nvtxEventAttributes_t *nvgen_event,
                                      const struct nvgen_layout *nvgen_in,
                                      const nvgen_word *nvgen_words,
                                      struct nvgen_payload_room *nvgen_room)
{
    size_t nvgen_i;
    for (nvgen_i = 0; nvgen_i < nvgen_in->nvgen_number_count; nvgen_i++) {
        const struct nvgen_number *nvgen_next = &nvgen_in->nvgen_numbers[nvgen_i];
        union {
            uint64_t nvgen_wide;
            uint32_t nvgen_narrow;
            double nvgen_real;
            float nvgen_single;
        } nvgen_bits;
        nvgen_bits.nvgen_wide = nvgen_words[nvgen_next->nvgen_place];
        if (nvgen_next->nvgen_type == NVGEN_FIELD_FLOAT)
            nvgen_bits.nvgen_single = (float)nvgen_bits.nvgen_real;
        else if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ &&
                 nvgen_width_of(nvgen_next->nvgen_type) < sizeof nvgen_bits)
            nvgen_bits.nvgen_narrow = (uint32_t)nvgen_bits.nvgen_wide;
        __builtin_memcpy(nvgen_room->nvgen_bytes + nvgen_next->nvgen_offset, &nvgen_bits,
                         sizeof nvgen_bits);
    }
    nvgen_set_part(nvgen_room->nvgen_data, nvgen_in->nvgen_schemas[0], nvgen_room->nvgen_bytes,
                   nvgen_room->nvgen_bytes + nvgen_in->nvgen_numbers_size);
    nvgen_event->payloadType = NVTX_PAYLOAD_TYPE_EXT;
    nvgen_event->reserved0 = (int32_t)nvgen_in->nvgen_part_count;
    nvgen_event->payload.ullValue = (uintptr_t)nvgen_room->nvgen_data;
    if (nvgen_in->nvgen_text_count)
        nvgen_put_texts(nvgen_room, nvgen_in, nvgen_words);
}

#else
struct nvgen_payload_room {
    char nvgen_unused;
};
#define nvgen_add_schema(...) ((void)nvgen_domain, 0)
#define nvgen_attach_parts(...) ((void)nvgen_room)
#endif

NVGEN_PRIVATE int32_t nvgen_scalar_type(int nvgen_type)
{
    return nvgen_type == NVGEN_FIELD_FLOAT || nvgen_type == NVGEN_FIELD_DOUBLE
               ? NVTX_PAYLOAD_TYPE_DOUBLE
           : nvgen_type == NVGEN_FIELD_INT32 || nvgen_type == NVGEN_FIELD_INT64
               ? NVTX_PAYLOAD_TYPE_INT64
               : NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
}

NVGEN_PRIVATE void nvgen_place_field(struct nvgen_layout *nvgen_in, int nvgen_type,
                                     size_t nvgen_place)
{
    size_t nvgen_width = nvgen_width_of(nvgen_type),
           nvgen_offset =
               (nvgen_in->nvgen_numbers_size + nvgen_width - 1) / nvgen_width * nvgen_width;
    if (nvgen_type == NVGEN_FIELD_TEXT) {
        nvgen_in->nvgen_text_places[nvgen_in->nvgen_text_count++] = (unsigned char)nvgen_place;
    } else if (nvgen_type < NVGEN_FIELD_TEXT) {
        struct nvgen_number *nvgen_next = &nvgen_in->nvgen_numbers[nvgen_in->nvgen_number_count++];
        nvgen_next->nvgen_place = (uint16_t)nvgen_place;
        nvgen_next->nvgen_offset = (uint16_t)nvgen_offset;
        nvgen_next->nvgen_type = (uint16_t)nvgen_type;
        nvgen_in->nvgen_numbers_size = nvgen_offset + nvgen_width;
    }
}

/* Describes the fields to the tool, but for those that are shown. Null if memory has run out. */
NVGEN_PRIVATE const struct nvgen_layout *nvgen_lay_out(void *nvgen_domain,
                                                       const struct nvgen_field *nvgen_fields,
                                                       size_t nvgen_stride,
                                                       nvgen_allocate_fn *nvgen_memory)
{
    struct nvgen_layout *nvgen_in;
    size_t nvgen_count = 0, nvgen_i;
    while (nvgen_fields[nvgen_count].NVGEN_MEMBER(name))
        nvgen_count++;
    if (!(nvgen_in = (struct nvgen_layout *)nvgen_memory(sizeof *nvgen_in +
                                                         (nvgen_count + 1) * sizeof(uint64_t))))
        return NVGEN_NULL;
    for (nvgen_i = 0; nvgen_i < nvgen_count; nvgen_i++)
        nvgen_place_field(nvgen_in, nvgen_fields[nvgen_i].NVGEN_MEMBER(type),
                          nvgen_i * nvgen_stride);
    nvgen_in->nvgen_schemas = (uint64_t *)(nvgen_in + 1);
    nvgen_in->nvgen_stride = nvgen_stride;
    nvgen_in->nvgen_first_type = nvgen_scalar_type(nvgen_in->nvgen_numbers[0].nvgen_type);
    nvgen_in->nvgen_part_count =
        nvgen_in->nvgen_text_count ? nvgen_in->nvgen_text_count : nvgen_in->nvgen_number_count > 0;
    for (nvgen_i = 0; nvgen_i < nvgen_in->nvgen_part_count; nvgen_i++)
        if (!(nvgen_in->nvgen_schemas[nvgen_i] = nvgen_add_schema(
                  (nvtxDomainHandle_t)nvgen_domain, nvgen_fields, nvgen_in, nvgen_i, nvgen_memory)))
            nvgen_in->nvgen_part_count = 0;
    return nvgen_in;
}

NVGEN_PRIVATE void nvgen_attach_number(nvtxEventAttributes_t *nvgen_event, int32_t nvgen_type,
                                       uint64_t nvgen_bits)
{
    nvgen_event->payloadType = nvgen_type;
    nvgen_event->payload.ullValue = nvgen_bits;
}

NVGEN_PRIVATE void nvgen_attach_payload(nvtxEventAttributes_t *nvgen_event,
                                        const struct nvgen_layout *nvgen_in,
                                        const nvgen_word *nvgen_words,
                                        struct nvgen_payload_room *nvgen_room)
{
    if (nvgen_in->nvgen_part_count)
        nvgen_attach_parts(nvgen_event, nvgen_in, nvgen_words, nvgen_room);
    else if (nvgen_in->nvgen_number_count)
        nvgen_attach_number(nvgen_event, nvgen_in->nvgen_first_type,
                            nvgen_words[nvgen_in->nvgen_numbers[0].nvgen_place]);
}

#endif
