#define NVTX_NO_IMPL
#include "schemas.h"

#include "core/support.h"
#include "names.h"

#include <stdio.h>
#include <string.h>

#ifdef NVTX_PAYLOAD_TYPE_EXT

enum { BUCKETS = 256, MOST_SCHEMAS = 100000, MOST_ENTRIES = 4096 };

/* A schema, or with `size` and no entries an enum. */
struct schema {
    struct schema *next;
    uint64_t id;
    const char *name;
    size_t count, size, packing;
    nvtxPayloadSchemaEntry_t *entries;
    nvtxPayloadEnum_t *enumerators;
};

static struct schema *schemas[BUCKETS];
static struct nvgen_arena arena;

static const char *keep(const char *text)
{
    text = text ? nvgen_copy(&arena, text) : NULL;
    return text ? text : "";
}

static const struct schema *find(uint64_t id)
{
    const struct schema *schema = LOAD(schemas[id % BUCKETS]);
    while (schema && schema->id != id)
        schema = schema->next;
    return schema;
}

static uint64_t add(struct schema given)
{
    static uint64_t added;
    struct schema *schema = nvgen_allocate(&arena, sizeof *schema);
    if (!schema)
        return 0;
    *schema = given;
    schema->id = given.id ? given.id : NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START + added++;
    schema->next = schemas[schema->id % BUCKETS];
    STORE(schemas[schema->id % BUCKETS], schema);
    return schema->id;
}

static void *room_for(const void *entries, size_t count, size_t size)
{
    static unsigned taken;
    if (!entries || count > MOST_ENTRIES || taken == MOST_SCHEMAS)
        return NULL;
    taken++;
    void *room = nvgen_allocate(&arena, count * size + 1);
    return room ? memcpy(room, entries, count * size) : NULL;
}

#define GIVEN(kind, field, member)                                                                 \
    (attributes->fieldMask & NVTX_PAYLOAD_##kind##_ATTR_FIELD_##field ? attributes->member : 0)

uint64_t schemas_add(const nvtxPayloadSchemaAttr_t *attributes)
{
    struct schema schema = {.id = GIVEN(SCHEMA, SCHEMA_ID, schemaId),
                            .count = GIVEN(SCHEMA, NUM_ENTRIES, numEntries),
                            .size = GIVEN(SCHEMA, STATIC_SIZE, payloadStaticSize),
                            .packing = GIVEN(SCHEMA, ALIGNMENT, packAlign)};
    const nvtxPayloadSchemaEntry_t *entries = GIVEN(SCHEMA, ENTRIES, entries);
    for (bool counted = schema.count; !counted && entries && entries[schema.count].type;)
        schema.count++;
    if (GIVEN(SCHEMA, TYPE, type) >= NVTX_PAYLOAD_SCHEMA_TYPE_UNION)
        schema.count = 0;
    if (!(schema.entries = room_for(entries, schema.count, sizeof *entries)))
        return 0;
    schema.name = keep(GIVEN(SCHEMA, NAME, name));
    for (size_t i = 0; i < schema.count; i++)
        schema.entries[i].name = keep(entries[i].name);
    return add(schema);
}

uint64_t schemas_add_enum(const nvtxPayloadEnumAttr_t *attributes)
{
    struct schema schema = {.id = GIVEN(ENUM, SCHEMA_ID, schemaId),
                            .count = GIVEN(ENUM, NUM_ENTRIES, numEntries),
                            .size = GIVEN(ENUM, SIZE, sizeOfEnum)};
    const nvtxPayloadEnum_t *entries = GIVEN(ENUM, ENTRIES, entries);
    if (!(schema.enumerators = room_for(entries, schema.count, sizeof *entries)))
        return 0;
    schema.name = keep(GIVEN(ENUM, NAME, name));
    for (size_t i = 0; i < schema.count; i++)
        schema.enumerators[i].name = keep(entries[i].name);
    return add(schema);
}

struct layout {
    unsigned char size, field;
};

static struct layout layout_of(uint64_t type)
{
#define TYPE(name, c_type, field)                                                                  \
    [NVTX_PAYLOAD_ENTRY_TYPE_##name] = { sizeof(c_type), TRACE_##field }
#define PAIR(name, c_type) TYPE(name, c_type, SIGNED), TYPE(U##name, c_type, UNSIGNED)
    static const struct layout layouts[] = {PAIR(CHAR, char),
                                            PAIR(SHORT, short),
                                            PAIR(INT, int),
                                            PAIR(LONG, long),
                                            PAIR(LONGLONG, long long),
                                            PAIR(INT8, int8_t),
                                            PAIR(INT16, int16_t),
                                            PAIR(INT32, int32_t),
                                            PAIR(INT64, int64_t),
                                            TYPE(FLOAT, float, FLOAT),
                                            TYPE(FLOAT32, float, FLOAT),
                                            TYPE(DOUBLE, double, DOUBLE),
                                            TYPE(FLOAT64, double, DOUBLE),
                                            TYPE(LONGDOUBLE, long double, NO_FIELD),
                                            TYPE(SIZE, size_t, UNSIGNED),
                                            TYPE(ADDRESS, void *, ADDRESS),
                                            TYPE(BYTE, char, UNSIGNED),
                                            TYPE(CATEGORY, uint32_t, UNSIGNED),
                                            TYPE(COLOR_ARGB, uint32_t, UNSIGNED),
                                            TYPE(SCOPE_ID, uint64_t, UNSIGNED),
                                            TYPE(PID_UINT32, uint32_t, UNSIGNED),
                                            TYPE(PID_UINT64, uint64_t, UNSIGNED),
                                            TYPE(TID_UINT32, uint32_t, UNSIGNED),
                                            TYPE(TID_UINT64, uint64_t, UNSIGNED),
                                            TYPE(CSTRING, char, TEXT),
                                            TYPE(CSTRING_UTF8, char, TEXT),
                                            TYPE(NVTX_REGISTERED_STRING_HANDLE, void *, ADDRESS)};
    const struct schema *enumeration = type < sizeof layouts / sizeof *layouts ? NULL : find(type);
    if (enumeration && enumeration->enumerators && enumeration->size <= sizeof(uint64_t))
        return (struct layout){(unsigned char)enumeration->size, TRACE_UNSIGNED};
    return type < sizeof layouts / sizeof *layouts ? layouts[type] : (struct layout){0};
}

static uint64_t read_bits(const char *bytes, struct layout layout)
{
    uint64_t bits = 0;
    unsigned spare = 8 * (unsigned)(sizeof bits - layout.size);
    memcpy(&bits, bytes, layout.size);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        bits <<= spare;
    return layout.field == TRACE_SIGNED ? (uint64_t)((int64_t)bits >> spare) : bits >> spare;
}

static void write_value(struct field_writer *writer, uint64_t type, const char *name,
                        const char *bytes)
{
    struct layout layout = layout_of(type);
    if (!layout.field)
        return;
    uint64_t bits = read_bits(bytes, layout);
    const struct schema *enumeration = find(type);
    const char *text = type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE
                           ? name_text((const struct name *)(uintptr_t)bits)
                           : NULL;
    for (size_t i = 0; enumeration && !text && i < enumeration->count; i++)
        if ((enumeration->enumerators[i].value ^ bits) << 8 * (sizeof bits - layout.size) == 0)
            text = enumeration->enumerators[i].name;
    if (text)
        write_text(writer, name, text, SIZE_MAX);
    else
        write_number(writer, layout.field, name, bits);
}

/* Gives where the entry ends, or 0 if that cannot be told. */
static size_t write_entry(struct field_writer *writer, const struct schema *schema,
                          const nvtxPayloadSchemaEntry_t *entry, const nvtxPayloadData_t *data,
                          size_t at)
{
    struct layout layout = layout_of(entry->type);
    uint64_t array = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_TYPE(entry->flags);
    bool is_text = layout.field == TRACE_TEXT;
    bool is_pointer = (entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_POINTER) ||
                      (is_text && !array && !entry->arrayOrUnionDetail);
    size_t size = is_pointer ? sizeof(void *) : layout.size;
    if (!size)
        return 0;
    size_t alignment = schema->packing && schema->packing < size ? schema->packing : size;
    at = entry->offset ? entry->offset : (at + alignment - 1) / alignment * alignment;
    if (at > data->size)
        return 0;
    const char *bytes = (const char *)data->payload + at;
    if (!is_pointer && is_text && array == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED)
        size = strnlen(bytes, data->size - at) + 1;
    else if (!is_pointer && array > NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE)
        return 0;
    else if (!is_pointer && (is_text || array))
        size *= entry->arrayOrUnionDetail;
    if (size > data->size - at)
        return 0;

    const char *text = bytes;
    if (is_text && is_pointer)
        memcpy((void *)&text, bytes, sizeof text);
    if (writer && is_text && text)
        write_text(writer, entry->name, text, is_pointer ? SIZE_MAX : size);
    else if (writer && !is_text && !is_pointer && !array)
        write_value(writer, entry->type, entry->name, bytes);
    return at + size;
}

static void write_part(struct field_writer *writer, const nvtxPayloadData_t *data,
                       bool only_message)
{
    const struct schema *schema = find(data->schemaId);
    struct layout layout = layout_of(data->schemaId);
    if (!data->payload)
        return;
    if (layout.field == TRACE_TEXT && !only_message)
        write_text(writer, "payload", data->payload, data->size);
    else if (layout.size && layout.size <= data->size && !only_message)
        write_value(writer, data->schemaId, "payload", data->payload);
    size_t at = 0;
    for (size_t i = 0; schema && schema->entries && i < schema->count; i++) {
        const nvtxPayloadSchemaEntry_t *entry = &schema->entries[i];
        bool wanted = only_message ? entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE
                                   : !(entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_HIDE);
        if (!i || at || entry->offset)
            at = write_entry(wanted ? writer : NULL, schema, entry, data, at);
    }
}

static const nvtxPayloadData_t *part_of(const struct payload *payload, int32_t number)
{
    const nvtxPayloadData_t *parts = (const nvtxPayloadData_t *)(uintptr_t)payload->value;
    return payload->type == NVTX_PAYLOAD_TYPE_EXT && parts && number < payload->parts
               ? &parts[number]
               : NULL;
}

void schemas_write(struct field_writer *writer, const struct payload *payload)
{
    for (int32_t i = 0; part_of(payload, i); i++)
        write_part(writer, part_of(payload, i), false);
}

const char *schemas_message(const struct payload *payload, char *text, size_t size)
{
    struct field_writer writer = {text, text + size};
    for (int32_t i = 0; part_of(payload, i); i++)
        write_part(&writer, part_of(payload, i), true);
    if (writer.at > text && *text == TRACE_TEXT)
        return text + 1 + strlen(text + 1) + 1;
    const struct schema *schema = part_of(payload, 0) ? find(part_of(payload, 0)->schemaId) : NULL;
    return schema ? schema->name : "";
}

#else

const char *schemas_message(const struct payload *payload, char *text, size_t size)
{
    (void)payload, (void)text, (void)size;
    return "";
}

void schemas_write(struct field_writer *writer, const struct payload *payload)
{
    (void)writer, (void)payload;
}

#endif
