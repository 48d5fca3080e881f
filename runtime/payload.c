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

/* The text is in the payload itself: nsys loses a field that points to it. */
static uint64_t register_schema(nvtxDomainHandle_t domain, const struct nvgen_field *fields)
{
    static const uint64_t types[] = {
        NVTX_PAYLOAD_ENTRY_TYPE_INT32,   NVTX_PAYLOAD_ENTRY_TYPE_UINT32,
        NVTX_PAYLOAD_ENTRY_TYPE_INT64,   NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
        NVTX_PAYLOAD_ENTRY_TYPE_FLOAT,   NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
        NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING};
    size_t count = 0;
    while (fields[count].name)
        count++;
    nvtxPayloadSchemaEntry_t *entries = nvgen_allocate(&arena, (count + 1) * sizeof *entries);
    if (!entries)
        return 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t enumeration = fields[i].enumerators ? register_enumeration(domain, &fields[i]) : 0;
        entries[i].name = nvgen_copy(&arena, fields[i].name);
        entries[i].type = enumeration ? enumeration : types[fields[i].type];
        if (fields[i].type == NVGEN_FIELD_TEXT)
            entries[i].flags = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED;
    }
    nvtxPayloadSchemaAttr_t attributes = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                          .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,
                                          .entries = entries,
                                          .numEntries = count};
    return or_none(nvtxPayloadSchemaRegister(domain, &attributes));
}

static uint64_t schema_of(nvtxDomainHandle_t domain, struct nvgen_extras *extras)
{
    if (!LOAD(extras->schema_known)) {
        if (!nvgen_lock())
            return 0;
        if (!extras->schema_known) {
            void *pending = nvgen_swap_dlerror(NULL);
            extras->schema = register_schema(domain, extras->fields);
            nvgen_swap_dlerror(pending);
            STORE(extras->schema_known, true);
        }
        nvgen_unlock();
    }
    return extras->schema;
}

/* Cut between characters, where it is UTF-8. */
static size_t put_text(char *to, const char *text)
{
    size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
    for (int back = 0;
         back < 3 && length >= LONGEST_TEXT - (size_t)back && (text[length] & 0xC0) == 0x80; back++)
        length--;
    if (length)
        memcpy(to, text, length);
    to[length] = '\0';
    return length + 1;
}

/* Each field at its natural alignment. */
static size_t pack(char *bytes, const struct nvgen_field *field, const nvgen_word *value)
{
    size_t size = 0;
    for (; field->name; field++, value++) {
        if (field->type == NVGEN_FIELD_TEXT) {
            size += put_text(bytes + size, (const char *)(uintptr_t)*value);
            continue;
        }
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
    payload->reference.schema = schema_of(domain, extras);
    if (payload->reference.schema) {
        payload->reference.size = pack(payload->bytes, extras->fields, values);
        payload->reference.bytes = payload->bytes;
        attributes->payloadType = NVTX_PAYLOAD_TYPE_EXT;
        attributes->reserved0 = 1; /* the number of payloads */
        attributes->payload.ullValue = (uintptr_t)&payload->reference;
        return;
    }
#else
    (void)payload, (void)domain;
#endif
    attach_first_number(attributes, extras->fields, values);
}
