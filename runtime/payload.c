#include "payload.h"

#include "lock.h"
#include "lookup.h"
#include "support.h"

#include <string.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

static void attach_first_number(nvtxEventAttributes_t *attributes, const struct nvgen_field *field,
                                const nvgen_word *value)
{
    for (; field->name && field->type == NVGEN_FIELD_TEXT; field++)
        value++;
    if (!field->name)
        return;
    attributes->payload.ullValue = *value;
    if (field->type == NVGEN_FIELD_FLOAT || field->type == NVGEN_FIELD_DOUBLE)
        attributes->payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
    else if (field->type == NVGEN_FIELD_INT32 || field->type == NVGEN_FIELD_INT64)
        attributes->payloadType = NVTX_PAYLOAD_TYPE_INT64;
    else
        attributes->payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
}

#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME

static double real_of(nvgen_word bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static bool is_narrow(int type)
{
    return type == NVGEN_FIELD_INT32 || type == NVGEN_FIELD_UINT32 || type == NVGEN_FIELD_FLOAT;
}

/* A tool that lacks the extension answers with all ones. */
static uint64_t or_none(uint64_t schema)
{
    return schema == UINT64_MAX ? 0 : schema;
}

/* What the tool is given stays for good, since it need not copy it. */
static struct nvgen_arena arena;

static uint64_t register_enumeration(nvtxDomainHandle_t domain, const struct nvgen_field *field)
{
    size_t count = 0;
    while (field->enumerators[count].name)
        count++;
    nvtxPayloadEnum_t *entries = nvgen_allocate(&arena, count * sizeof *entries);
    if (!entries)
        return 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = field->enumerators[i].value;
        entries[i].name = nvgen_copy(&arena, field->enumerators[i].name);
        entries[i].value = is_narrow(field->type) ? (uint32_t)value : value;
    }
    nvtxPayloadEnumAttr_t attributes = {
        .fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
        .entries = entries,
        .numEntries = count,
        .sizeOfEnum = is_narrow(field->type) ? sizeof(uint32_t) : sizeof(uint64_t)};
    return or_none(nvtxPayloadEnumRegister(domain, &attributes));
}

/* Text is in the payload itself, since nsys loses a field that points to it. It also loses whatever
 * follows a text. So the first part has all the numbers and then the first text, and each further
 * text is a part of its own. */
struct nvgen_layout {
    size_t part_count;
    struct part {
        uint64_t schema;
        size_t count;
        unsigned char fields[MOST_FIELDS];
    } parts[];
};

static uint64_t register_schema(nvtxDomainHandle_t domain, const struct nvgen_field *fields,
                                const struct part *part)
{
    static const uint64_t types[] = {
        NVTX_PAYLOAD_ENTRY_TYPE_INT32,   NVTX_PAYLOAD_ENTRY_TYPE_UINT32,
        NVTX_PAYLOAD_ENTRY_TYPE_INT64,   NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
        NVTX_PAYLOAD_ENTRY_TYPE_FLOAT,   NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
        NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING};
    nvtxPayloadSchemaEntry_t *entries = nvgen_allocate(&arena, (part->count + 1) * sizeof *entries);
    if (!entries)
        return 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct nvgen_field *field = &fields[part->fields[i]];
        uint64_t enumeration = field->enumerators ? register_enumeration(domain, field) : 0;
        entries[i].name = nvgen_copy(&arena, field->name);
        entries[i].type = enumeration ? enumeration : types[field->type];
        if (field->type == NVGEN_FIELD_TEXT)
            entries[i].flags = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED;
    }
    nvtxPayloadSchemaAttr_t attributes = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                          .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,
                                          .entries = entries,
                                          .numEntries = part->count};
    return or_none(nvtxPayloadSchemaRegister(domain, &attributes));
}

/* Null if the tool takes no schemas. */
static const struct nvgen_layout *make_layout(nvtxDomainHandle_t domain,
                                              const struct nvgen_field *fields)
{
    size_t count = 0, texts = 0;
    for (; fields[count].name; count++)
        texts += fields[count].type == NVGEN_FIELD_TEXT;
    size_t part_count = texts ? texts : 1;
    struct nvgen_layout *layout =
        nvgen_allocate(&arena, sizeof *layout + part_count * sizeof(struct part));
    if (!layout)
        return NULL;
    layout->part_count = part_count;
    struct part *part = layout->parts;
    for (size_t i = 0; i < count; i++)
        if (fields[i].type != NVGEN_FIELD_TEXT)
            part->fields[part->count++] = (unsigned char)i;
    for (size_t i = 0; i < count; i++)
        if (fields[i].type == NVGEN_FIELD_TEXT) {
            part->fields[part->count++] = (unsigned char)i;
            part++;
        }
    for (part = layout->parts; part < layout->parts + part_count; part++)
        if (!(part->schema = register_schema(domain, fields, part)))
            return NULL;
    return layout;
}

static const struct nvgen_layout *layout_of(nvtxDomainHandle_t domain, struct nvgen_extras *extras)
{
    if (!LOAD(extras->layout_known)) {
        if (!nvgen_lock())
            return NULL;
        if (!extras->layout_known) {
            void *pending = nvgen_swap_dlerror(NULL);
            extras->layout = make_layout(domain, extras->fields);
            nvgen_swap_dlerror(pending);
            STORE(extras->layout_known, true);
        }
        nvgen_unlock();
    }
    return extras->layout;
}

/* Cut between characters, where it is UTF-8. */
static size_t put_text(char *to, const char *text)
{
    size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
    for (size_t kept = 1; length == LONGEST_TEXT && kept < 4; kept++) {
        unsigned char lead = (unsigned char)text[LONGEST_TEXT - kept];
        if (lead >= 0xC0 && kept < (lead >= 0xF0 ? 4U : lead >= 0xE0 ? 3U : 2U))
            length -= kept;
    }
    if (length)
        memcpy(to, text, length);
    to[length] = '\0';
    return length + 1;
}

/* Each field at its natural alignment. */
static size_t pack(char *bytes, const struct part *part, const struct nvgen_field *fields,
                   const nvgen_word *values)
{
    size_t size = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct nvgen_field *field = &fields[part->fields[i]];
        const nvgen_word *value = &values[part->fields[i]];
        if (field->type == NVGEN_FIELD_TEXT)
            return size + put_text(bytes + size, (const char *)(uintptr_t)*value);
        union {
            uint32_t narrow;
            float real;
            uint64_t wide;
        } number = {.wide = *value};
        size_t width = is_narrow(field->type) ? sizeof(uint32_t) : sizeof(uint64_t);
        if (field->type == NVGEN_FIELD_FLOAT)
            number.real = (float)real_of(*value);
        else if (is_narrow(field->type))
            number.narrow = (uint32_t)*value;
        while (size % width)
            bytes[size++] = 0;
        memcpy(bytes + size, &number, width);
        size += width;
    }
    return size;
}

#endif

void nvgen_payload_attach(nvtxEventAttributes_t *attributes, struct nvgen_payload *payload,
                          nvtxDomainHandle_t domain, struct nvgen_extras *extras,
                          const nvgen_word *values)
{
#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME
    const struct nvgen_layout *layout = layout_of(domain, extras);
    if (layout) {
        char *bytes = payload->bytes;
        for (size_t i = 0; i < layout->part_count; i++) {
            size_t size = pack(bytes, &layout->parts[i], extras->fields, values);
            payload->parts[i] = (struct nvgen_payload_part){layout->parts[i].schema, size, bytes};
            bytes += size;
        }
        attributes->payloadType = NVTX_PAYLOAD_TYPE_EXT;
        attributes->reserved0 = (int32_t)layout->part_count;
        attributes->payload.ullValue = (uintptr_t)payload->parts;
        return;
    }
#else
    (void)payload, (void)domain;
#endif
    attach_first_number(attributes, extras->fields, values);
}
