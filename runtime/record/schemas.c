#define NVTX_NO_IMPL
#include "schemas.h"

#include "core/support.h"
#include "file.h"
#include "problems.h"

#include <limits.h>
#include <string.h>

#ifdef NVTX_PAYLOAD_TYPE_EXT
#if __has_include(<nvtx3/nvToolsExtSemanticsTime.h>)
#include <nvtx3/nvToolsExtSemanticsTime.h>
#endif

enum { BUCKETS = 256, MOST_SCHEMAS = 100000, MOST_ENTRIES = 4096, MOST_SEMANTICS = 16 };

static struct schema *schemas[BUCKETS];
static unsigned schema_count;
static struct nvgen_arena arena;

/* An id that the program chose holds in one domain. Those of the recorder's are all different. */
static struct schema *find(const struct name *domain, uint64_t id)
{
    struct schema *schema = LOAD(schemas[id % BUCKETS]);
    while (schema && (schema->id != id ||
                      (schema->domain != domain && id < NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START)))
        schema = schema->next;
    return schema;
}

struct layout layout_of(const struct name *domain, uint64_t type)
{
#define TYPE(name, size, form) [NVTX_PAYLOAD_ENTRY_TYPE_##name] = { size, FORM_##form }
#define PAIR(name, size) TYPE(name, size, SIGNED), TYPE(U##name, size, UNSIGNED)
    static const struct {
        unsigned char size, form;
    } types[] = {[NVTX_PAYLOAD_ENTRY_TYPE_CHAR] = {1, CHAR_MIN ? FORM_SIGNED : FORM_UNSIGNED},
                 TYPE(UCHAR, 1, UNSIGNED),
                 PAIR(SHORT, sizeof(short)),
                 PAIR(INT, sizeof(int)),
                 PAIR(LONG, sizeof(long)),
                 PAIR(LONGLONG, sizeof(long long)),
                 PAIR(INT8, 1),
                 PAIR(INT16, 2),
                 PAIR(INT32, 4),
                 PAIR(INT64, 8),
                 TYPE(FLOAT, 4, FLOAT),
                 TYPE(DOUBLE, 8, DOUBLE),
                 TYPE(LONGDOUBLE, sizeof(long double), TOO_WIDE),
                 TYPE(SIZE, sizeof(size_t), UNSIGNED),
                 TYPE(ADDRESS, sizeof(void *), ADDRESS),
                 TYPE(WCHAR, sizeof(wchar_t), UNSIGNED),
                 TYPE(CHAR8, 1, UNSIGNED),
                 TYPE(CHAR16, 2, UNSIGNED),
                 TYPE(CHAR32, 4, UNSIGNED),
                 TYPE(BYTE, 1, BYTE),
                 TYPE(INT128, 16, TOO_WIDE),
                 TYPE(UINT128, 16, TOO_WIDE),
                 TYPE(FLOAT16, 2, HALF),
                 TYPE(FLOAT32, 4, FLOAT),
                 TYPE(FLOAT64, 8, DOUBLE),
                 TYPE(FLOAT128, 16, TOO_WIDE),
                 TYPE(BF16, 2, BFLOAT),
                 TYPE(TF32, 4, FLOAT),
                 TYPE(CATEGORY, 4, UNSIGNED),
                 TYPE(COLOR_ARGB, 4, UNSIGNED),
                 TYPE(SCOPE_ID, 8, UNSIGNED),
                 TYPE(PID_UINT32, 4, UNSIGNED),
                 TYPE(PID_UINT64, 8, UNSIGNED),
                 TYPE(TID_UINT32, 4, UNSIGNED),
                 TYPE(TID_UINT64, 8, UNSIGNED),
                 TYPE(CSTRING, 1, TEXT),
                 TYPE(CSTRING_UTF8, 1, TEXT),
                 TYPE(CSTRING_UTF16, 2, TEXT),
                 TYPE(CSTRING_UTF32, 4, TEXT),
                 TYPE(NVTX_REGISTERED_STRING_HANDLE, sizeof(void *), HANDLE)};
    if (type < sizeof types / sizeof *types)
        return (struct layout){NULL, types[type].size, types[type].form};
    const struct schema *schema = find(domain, type);
    if (!schema || LOAD(schema->is_ambiguous))
        return (struct layout){0};
    return (struct layout){schema, schema->size, schema->entries ? FORM_SCHEMA : FORM_ENUM};
}

static const char *keep(const char *text)
{
    text = text ? nvgen_copy(&arena, text) : NULL;
    return text ? text : "";
}

static void digest(struct schema *schema, const char *name, const uint64_t *words, size_t count)
{
    enum { PRIME = 1000003 };
    schema->digest = schema->digest * PRIME + (name ? nvgen_hash(name, strlen(name)) : 0);
    while (count--)
        schema->digest = schema->digest * PRIME + *words++;
}

/* Only the recorder's own clock means something to it. */
static bool has_other_clock(const struct name *domain, const nvtxSemanticsHeader_t *semantics)
{
    bool is_other = false;
    for (int i = 0; semantics && i < MOST_SEMANTICS; i++, semantics = semantics->next) {
#ifdef NVTX_SEMANTIC_ID_TIME_V1
        if (semantics->semanticId == NVTX_SEMANTIC_ID_TIME_V1) {
            const nvtxSemanticsTime_t *time = (const nvtxSemanticsTime_t *)semantics;
            if (semantics->structSize >= sizeof *time &&
                time->timeDomainId == NVTX_TIMESTAMP_TYPE_TOOL_PROVIDED)
                continue;
            is_other = true;
        }
#endif
        problem_count_locked(TRACE_IGNORED, domain, "a field's semantics");
    }
    return is_other;
}

static bool keep_entries(struct schema *schema, const nvtxPayloadSchemaEntry_t *given)
{
    struct entry *entries = nvgen_allocate(&arena, schema->count * sizeof *entries);
    unsigned char slots = 0;
    schema->alignment = 1;
    for (size_t i = 0; entries && i < schema->count; i++, given++) {
        struct entry *entry = &entries[i];
        *entry = (struct entry){keep(given->name),
                                given->flags,
                                given->type,
                                given->arrayOrUnionDetail,
                                given->offset,
                                0,
                                has_other_clock(schema->domain, given->semantics)};
        struct layout layout = layout_of(schema->domain, entry->type);
        size_t alignment = entry_alignment(entry, &layout, schema->packing);
        if (schema->alignment && (!alignment || alignment > schema->alignment))
            schema->alignment = alignment;
        bool refers = ARRAY_OF(entry) == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_INDEX ||
                      (layout.schema && layout.schema->type == NVTX_PAYLOAD_SCHEMA_TYPE_UNION);
        if (refers && entry->detail < i && !entries[entry->detail].offset &&
            !entries[entry->detail].slot && slots < MOST_LENGTHS)
            entries[entry->detail].slot = ++slots;
    }
    schema->entries = entries;
    return entries;
}

static bool keep_enumerators(struct schema *schema, const nvtxPayloadEnum_t *given)
{
    nvtxPayloadEnum_t *kept = nvgen_allocate(&arena, schema->count * sizeof *kept + 1);
    for (size_t i = 0; kept && i < schema->count; i++)
        kept[i] = (nvtxPayloadEnum_t){keep(given[i].name), given[i].value, given[i].isFlag};
    schema->enumerators = kept;
    return kept;
}

/* Null if all is well. Each object that uses a schema may register it again. */
static const char *insert(struct schema *given, const nvtxPayloadSchemaEntry_t *entries,
                          const nvtxPayloadEnum_t *enumerators)
{
    if (given->id && (given->id < NVTX_PAYLOAD_SCHEMA_ID_STATIC_START ||
                      given->id >= NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START))
        return "a schema or enum whose id is out of range";
    digest(given, NULL, (uint64_t[]){given->type, given->size, given->packing}, 3);
    struct schema *schema = given->id ? find(given->domain, given->id) : NULL;
    if (schema && schema->digest == given->digest)
        return NULL;
    if (schema) {
        STORE(schema->is_ambiguous, true);
        return "two schemas or enums with one id";
    }
    if (schema_count == MOST_SCHEMAS || !(schema = nvgen_allocate(&arena, sizeof *schema)) ||
        !(entries ? keep_entries(given, entries) : keep_enumerators(given, enumerators)))
        return "too many schemas and enums";
    given->name = keep(given->name);
    given->id = given->id ? given->id : NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START + schema_count;
    given->next = schemas[given->id % BUCKETS];
    *schema = *given;
    schema_count++;
    STORE(schemas[schema->id % BUCKETS], schema);
    return NULL;
}

static uint64_t refuse(const struct name *domain, const char *reason)
{
    problem_count(TRACE_IGNORED, domain, reason);
    return 0;
}

static uint64_t add(struct schema *given, const nvtxPayloadSchemaEntry_t *entries,
                    const nvtxPayloadEnum_t *enumerators)
{
    file_lock();
    const char *reason = insert(given, entries, enumerators);
    file_unlock();
    return reason ? refuse(given->domain, reason) : given->id;
}

#define HAS(kind, field)                                                                           \
    (attributes && attributes->fieldMask & NVTX_PAYLOAD_##kind##_ATTR_FIELD_##field)
#define GIVEN(kind, field, member) (HAS(kind, field) ? attributes->member : 0)

uint64_t schemas_add(const struct name *domain, const nvtxPayloadSchemaAttr_t *attributes)
{
    struct schema schema = {.domain = domain,
                            .name = GIVEN(SCHEMA, NAME, name),
                            .id = GIVEN(SCHEMA, SCHEMA_ID, schemaId),
                            .type = GIVEN(SCHEMA, TYPE, type),
                            .flags = GIVEN(SCHEMA, FLAGS, flags),
                            .count = GIVEN(SCHEMA, NUM_ENTRIES, numEntries),
                            .packing = GIVEN(SCHEMA, ALIGNMENT, packAlign)};
    if (schema.type != NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC)
        schema.size = GIVEN(SCHEMA, STATIC_SIZE, payloadStaticSize);
    const nvtxPayloadSchemaEntry_t *entries = GIVEN(SCHEMA, ENTRIES, entries);
    while (entries && !HAS(SCHEMA, NUM_ENTRIES) && schema.count <= MOST_ENTRIES &&
           entries[schema.count].type)
        schema.count++;
    if (!entries || !schema.count || schema.count > MOST_ENTRIES ||
        (schema.packing & (schema.packing - 1)) ||
        schema.type > NVTX_PAYLOAD_SCHEMA_TYPE_UNION_WITH_INTERNAL_SELECTOR)
        return refuse(domain, "a schema with no entries, too many, or a bad type or alignment");
    if (schema.count > 1 && !entries[schema.count - 1].type) /* a terminator that was counted */
        schema.count--;
    for (const nvtxPayloadSchemaEntry_t *at = entries; at < entries + schema.count; at++)
        digest(&schema, at->name,
               (uint64_t[]){at->flags, at->type, at->arrayOrUnionDetail, at->offset}, 4);
    return add(&schema, entries, NULL);
}

uint64_t schemas_add_enum(const struct name *domain, const nvtxPayloadEnumAttr_t *attributes)
{
    struct schema schema = {.domain = domain,
                            .id = GIVEN(ENUM, SCHEMA_ID, schemaId),
                            .count = GIVEN(ENUM, NUM_ENTRIES, numEntries),
                            .size = GIVEN(ENUM, SIZE, sizeOfEnum)};
    const nvtxPayloadEnum_t *entries = GIVEN(ENUM, ENTRIES, entries);
    if (!entries || schema.count > MOST_ENTRIES || !schema.size || schema.size > sizeof(uint64_t) ||
        (schema.size & (schema.size - 1)))
        return refuse(domain, "an enum with no entries, too many, or no integer's size");
    for (size_t i = 0; i < schema.count; i++)
        digest(&schema, entries[i].name, &entries[i].value, 1);
    return add(&schema, NULL, entries);
}

#endif
