#define NVTX_NO_IMPL
#include "decode.h"

#include "schemas.h"

#include <string.h>

#ifdef NVTX_PAYLOAD_TYPE_EXT

#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define UNKNOWN SIZE_MAX /* an offset, a size or a count */

/* Schemas may contain one another, and the stack may be a signal's. */
enum { DEEPEST = 4, MOST_STEPS = 100000 };

static const char OUTSIDE[] = "is not within its payload";

struct bytes {
    const char *at;
    size_t size;
};

struct walk {
    const struct name *domain;
    const nvtxPayloadData_t *parts;
    size_t part_count;
    struct fields *fields;
    struct description *description;
    unsigned depth, steps;
};

/* A value of a schema, and where its lengths and selectors were found. */
struct record {
    const struct schema *schema;
    struct bytes bytes;
    size_t starts[MOST_LENGTHS];
};

/* An entry, as it is being read. */
struct field {
    const struct record *record; /* null for a whole payload */
    const struct entry *entry;
    struct layout layout;
    struct key key;
};

static bool is_shown(const struct walk *walk, const struct key *key)
{
    return walk->fields && !walk->fields->is_full && !key->is_hidden;
}

static size_t lose(const struct walk *walk, const struct key *key, const char *reason)
{
    if (walk->description)
        walk->description->is_incomplete = true;
    else if (is_shown(walk, key))
        fields_lose(walk->fields, key, reason);
    return UNKNOWN;
}

static bool step(struct walk *walk, const struct key *key)
{
    if (walk->steps == MOST_STEPS)
        lose(walk, &(struct key){key->outer, key->name, key->number, false},
             "and those after it do not fit");
    walk->steps += walk->steps <= MOST_STEPS;
    return walk->steps <= MOST_STEPS;
}

static struct bytes from(struct bytes bytes, size_t offset)
{
    return offset <= bytes.size ? (struct bytes){bytes.at + offset, bytes.size - offset}
                                : (struct bytes){bytes.at, 0};
}

static size_t round_up(size_t offset, size_t alignment)
{
    return alignment && offset < UNKNOWN - alignment ? (offset + alignment - 1) & -alignment
                                                     : UNKNOWN;
}

static uint64_t read_bits(const char *bytes, const struct layout *layout)
{
#define READ(bits)                                                                                 \
    ({                                                                                             \
        uint##bits##_t value;                                                                      \
        __builtin_memcpy(&value, bytes, sizeof value);                                             \
        layout->form == FORM_SIGNED ? (uint64_t)(int##bits##_t)value : value;                      \
    })
    return layout->size == 8   ? READ(64)
           : layout->size == 4 ? READ(32)
           : layout->size == 2 ? READ(16)
                               : READ(8);
}

/* In integers: floating point would touch the program's exception flags. */
static uint32_t float_from_half(uint32_t half)
{
    enum { ONE = 1 << 10, INFINITE = 31, REBIAS = 127 - 15 };
    uint32_t sign = half >> 15 << 31, exponent = half >> 10 & INFINITE, fraction = half % ONE;
    if (exponent)
        return sign | (exponent == INFINITE ? 255 : exponent + REBIAS) << 23 | fraction << 13;
    if (!fraction)
        return sign;
    for (exponent = REBIAS + 1; fraction < ONE; exponent--)
        fraction *= 2;
    return sign | exponent << 23 | (fraction - ONE) << 13;
}

static struct text whole(const char *text)
{
    return (struct text){text, SIZE_MAX, 1};
}

/* False if the enum has no name for the value, or for some of its bits. */
static bool write_enum(struct fields *fields, const struct key *key, const struct schema *schema,
                       uint64_t bits)
{
    const nvtxPayloadEnum_t *first = schema->enumerators, *end = first + schema->count, *at;
    uint64_t mask = UINT64_MAX >> 8 * (sizeof bits - schema->size), named = 0;
    for (at = first; at < end; at++) {
        if ((at->value & mask) == bits)
            return fields_add_text(fields, key, whole(at->name)), true;
        if (at->isFlag && !(at->value & mask & ~bits))
            named |= at->value & mask;
    }
    if (!bits || named != bits)
        return false;
    for (at = first; at < end; at++) {
        if (!at->isFlag || (at->value & mask & ~bits) || !(at->value & named))
            continue;
        if (named == bits)
            fields_add_text(fields, key, whole(at->name));
        else
            fields_add_flag(fields, key, at->name);
        named &= ~at->value;
    }
    return true;
}

static void take_text(const struct walk *walk, const struct field *field, const struct key *key,
                      struct text text)
{
    if (is_shown(walk, key))
        fields_add_text(walk->fields, key, text);
    if (walk->description && (field->entry->flags & FLAG(EVENT_MESSAGE)) &&
        !walk->description->message.bytes)
        walk->description->message = text;
}

static void describe_number(struct description *description, const struct field *field,
                            uint64_t bits)
{
    enum { EVENT_KINDS = 7 << 12, SCHEMA_KINDS = 7 << 3 };
    const struct entry *entry = field->entry;
    if (entry->type == NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB)
        description->color = (uint32_t)bits;
    if (entry->type == NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY)
        description->category = (uint32_t)bits;
    if (!(entry->flags & FLAG(TIMESTAMP)) || !field->record)
        return;
    uint64_t kind = entry->flags & EVENT_KINDS;
    uint64_t schema_kind = field->record->schema->flags & SCHEMA_KINDS;
    if (kind == FLAG(RANGE_BEGIN))
        description->begin = bits;
    else if (kind == FLAG(RANGE_END))
        description->end = bits;
    else if (kind == FLAG(MARK) ||
             (!kind && (!schema_kind || schema_kind == NVTX_PAYLOAD_SCHEMA_FLAG_MARK)))
        description->instant = bits;
    else
        return;
    description->has_other_clock |= entry->has_other_clock;
}

__attribute__((noinline)) static void take_number(const struct walk *walk,
                                                  const struct field *field, const struct key *key,
                                                  const char *bytes)
{
    static const unsigned char types[] = {
        [FORM_SIGNED] = TRACE_SIGNED,  [FORM_UNSIGNED] = TRACE_UNSIGNED,
        [FORM_BYTE] = TRACE_UNSIGNED,  [FORM_ENUM] = TRACE_UNSIGNED,
        [FORM_FLOAT] = TRACE_FLOAT,    [FORM_DOUBLE] = TRACE_DOUBLE,
        [FORM_HALF] = TRACE_FLOAT,     [FORM_BFLOAT] = TRACE_FLOAT,
        [FORM_ADDRESS] = TRACE_ADDRESS};
    enum form form = field->layout.form;
    uint64_t bits = read_bits(bytes, &field->layout);
    if (form == FORM_HANDLE) {
        take_text(walk, field, key, whole(name_text((const struct name *)(uintptr_t)bits)));
        return;
    }
    if (walk->description)
        describe_number(walk->description, field, bits);
    if (!is_shown(walk, key) ||
        (form == FORM_ENUM && write_enum(walk->fields, key, field->layout.schema, bits)))
        return;
    bits = form == FORM_HALF     ? float_from_half((uint32_t)bits)
           : form == FORM_BFLOAT ? bits << 16
                                 : bits;
    fields_add_number(walk->fields, key, types[form], bits);
}

/* The elements, each of `stride` bytes, before one that starts with `size` zeros. */
static size_t count_to_zero(struct bytes bytes, size_t stride, size_t size)
{
    if (stride == 1) {
        size_t length = strnlen(bytes.at, bytes.size < PTRDIFF_MAX ? bytes.size : PTRDIFF_MAX);
        return length < bytes.size ? length : UNKNOWN;
    }
    for (size_t count = 0; size && size <= bytes.size; count++, bytes = from(bytes, stride)) {
        size_t zeros = 0;
        while (zeros < size && !bytes.at[zeros])
            zeros++;
        if (zeros == size)
            return count;
    }
    return UNKNOWN;
}

/* An integer, or the product of an array of dimensions. */
static size_t read_length(const struct walk *walk, const struct entry *entry, struct bytes bytes)
{
    struct layout layout = layout_of(walk->domain, entry->type);
    if (!layout.form || layout.form > FORM_ENUM ||
        (entry->flags & (FLAG(POINTER) | FLAG(OFFSET_FROM_BASE) | FLAG(OFFSET_FROM_HERE))))
        return UNKNOWN;
    size_t count = !ARRAY_OF(entry)                            ? 1
                   : ARRAY_OF(entry) == FLAG(ARRAY_FIXED_SIZE) ? entry->detail
                   : ARRAY_OF(entry) == FLAG(ARRAY_ZERO_TERMINATED)
                       ? count_to_zero(bytes, layout.size, layout.size)
                       : UNKNOWN;
    if (count == UNKNOWN || count > bytes.size / layout.size)
        return UNKNOWN;
    size_t product = count > 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t length = read_bits(bytes.at + i * layout.size, &layout);
        if (length > INT64_MAX || __builtin_mul_overflow(product, length, &product))
            return UNKNOWN;
    }
    return product;
}

static size_t length_in_record(const struct walk *walk, const struct record *record, uint64_t index)
{
    if (!record || index >= record->schema->count)
        return UNKNOWN;
    const struct entry *entry = &record->schema->entries[index];
    size_t start = entry->offset || !index ? entry->offset
                   : entry->slot           ? record->starts[entry->slot - 1]
                                           : UNKNOWN;
    return start == UNKNOWN ? UNKNOWN : read_length(walk, entry, from(record->bytes, start));
}

/* A payload of a predefined type is as many of them as fit. */
static struct entry entry_for(const nvtxPayloadData_t *part, const struct layout *layout)
{
    struct entry entry = {.type = part->schemaId};
    if (layout->form == FORM_TEXT && part->size == UNKNOWN) {
        entry.flags = FLAG(ARRAY_ZERO_TERMINATED);
    } else if (layout->form == FORM_TEXT ||
               (!layout->schema && layout->size && part->size != UNKNOWN &&
                part->size / 2 >= layout->size)) {
        entry.flags = FLAG(ARRAY_FIXED_SIZE);
        entry.detail = part->size / layout->size;
    }
    return entry;
}

static size_t length_in_part(const struct walk *walk, uint64_t index)
{
    if (index >= walk->part_count || !walk->parts[index].payload)
        return UNKNOWN;
    const nvtxPayloadData_t *part = &walk->parts[index];
    struct layout layout = layout_of(walk->domain, part->schemaId);
    struct entry entry =
        layout.form == FORM_SCHEMA ? *layout.schema->entries : entry_for(part, &layout);
    return read_length(walk, &entry, from((struct bytes){part->payload, part->size}, entry.offset));
}

struct extent {
    size_t count, stride; /* a stride of 0: each element has a size of its own */
    bool is_terminated;
};

/* Text that is only pointed to ends at its terminator. */
__attribute__((noinline)) static struct extent
extent_of(const struct walk *walk, const struct field *field, struct bytes bytes)
{
    const struct entry *entry = field->entry;
    size_t size = field->layout.size, stride = size;
    bool is_text = field->layout.form == FORM_TEXT;
    uint64_t array = ARRAY_OF(entry);
    if (is_text && !array)
        array = entry->detail ? FLAG(ARRAY_FIXED_SIZE) : FLAG(ARRAY_ZERO_TERMINATED);
    if (array == FLAG(ARRAY_ZERO_TERMINATED)) {
        if (is_text && entry->detail && __builtin_mul_overflow(size, entry->detail, &stride))
            return (struct extent){UNKNOWN, size, false};
        return (struct extent){count_to_zero(bytes, stride, size), stride, true};
    }
    size_t count = !array                            ? 1
                   : array == FLAG(ARRAY_FIXED_SIZE) ? entry->detail
                   : array == FLAG(ARRAY_LENGTH_INDEX)
                       ? length_in_record(walk, field->record, entry->detail)
                   : array == FLAG(ARRAY_LENGTH_PAYLOAD_INDEX) ? length_in_part(walk, entry->detail)
                                                               : UNKNOWN;
    return (struct extent){count, stride, false};
}

static size_t walk_record(struct walk *walk, const struct field *outer, const struct key *key,
                          struct bytes bytes);

/* These give the size of what they were to read, which may be known though that was lost. */
static size_t walk_values(struct walk *walk, const struct field *field, struct bytes bytes)
{
    enum form form = field->layout.form;
    if (!form)
        return lose(walk, &field->key, "has an unknown type or schema");
    struct extent extent = extent_of(walk, field, bytes);
    if (extent.count == UNKNOWN)
        return lose(walk, &field->key, "has no length that can be read");
    size_t size, unit = field->layout.size;
    bool is_array = ARRAY_OF(field->entry);
    /* A record that lacks its last entries, or only its padding, still gives the others. */
    if (__builtin_mul_overflow(extent.count + extent.is_terminated, extent.stride, &size) ||
        (size > bytes.size && (is_array || form != FORM_SCHEMA)))
        return lose(walk, &field->key, OUTSIDE);
    if (form == FORM_TOO_WIDE)
        return lose(walk, &field->key, "is wider than 64 bits"), size;
    if (form == FORM_TEXT && !(extent.is_terminated && field->entry->detail))
        return take_text(walk, field, &field->key, (struct text){bytes.at, extent.count, unit}),
               size;
    if (is_array && extent.stride && !is_shown(walk, &field->key))
        return size;
    if (is_array && form == FORM_BYTE)
        return fields_add_bytes(walk->fields, &field->key, bytes.at, extent.count), size;

    struct key element = {&field->key, NULL, 0, field->key.is_hidden};
    const struct key *key = is_array ? &element : &field->key;
    size_t at = 0;
    for (; element.number < extent.count && at != UNKNOWN; element.number++) {
        size_t taken = extent.stride;
        if (!step(walk, key))
            return UNKNOWN;
        if (form == FORM_SCHEMA)
            taken = walk_record(walk, field, key, from(bytes, at));
        else if (form == FORM_TEXT)
            take_text(walk, field, key, (struct text){bytes.at + at, field->entry->detail, unit});
        else
            take_number(walk, field, key, bytes.at + at);
        if (__builtin_add_overflow(at, taken, &at))
            at = UNKNOWN;
    }
    return extent.stride ? size : at;
}

/* A pointer may be a device's. It is followed into the event's own payloads, to text, and where
 * the schema asks for a copy. */
static struct bytes target_of(const struct walk *walk, const struct field *field, const char *at)
{
    for (const nvtxPayloadData_t *part = walk->parts; part < walk->parts + walk->part_count;
         part++) {
        size_t offset = (uintptr_t)at - (uintptr_t)part->payload;
        if (part->payload && (part->size == UNKNOWN ? !offset : offset < part->size))
            return (struct bytes){at, part->size - offset};
    }
    bool is_promised = field->layout.form == FORM_TEXT || (field->entry->flags & FLAG(DEEP_COPY));
    return (struct bytes){is_promised ? at : NULL, UNKNOWN};
}

static size_t walk_field(struct walk *walk, const struct field *field, struct bytes bytes)
{
    /* NVTX does not say how wide an offset is. */
    if (field->entry->flags & (FLAG(OFFSET_FROM_BASE) | FLAG(OFFSET_FROM_HERE)))
        return lose(walk, &field->key, "is an offset");
    bool is_pointer = entry_is_pointer(field->entry, &field->layout);
    if (!is_pointer && !ARRAY_OF(field->entry) && field->layout.form &&
        field->layout.form < FORM_TEXT && field->layout.size <= bytes.size)
        return take_number(walk, field, &field->key, bytes.at), field->layout.size;
    const char *pointer;
    if (is_pointer && bytes.size < sizeof pointer)
        return lose(walk, &field->key, OUTSIDE);
    if (is_pointer) {
        __builtin_memcpy((void *)&pointer, bytes.at, sizeof pointer);
        bytes = target_of(walk, field, pointer);
        if (!bytes.at && is_shown(walk, &field->key))
            fields_add_number(walk->fields, &field->key, TRACE_ADDRESS, (uintptr_t)pointer);
    }
    size_t size = bytes.at ? walk_values(walk, field, bytes) : 0;
    return is_pointer ? sizeof pointer : size;
}

static size_t walk_record(struct walk *walk, const struct field *outer, const struct key *key,
                          struct bytes bytes)
{
    const struct schema *schema = outer->layout.schema;
    size_t size = schema->size ? schema->size : UNKNOWN, first = 0, count = schema->count;
    bool is_union = schema->type >= NVTX_PAYLOAD_SCHEMA_TYPE_UNION;
    if (walk->depth == DEEPEST)
        return lose(walk, key, "is nested too deeply"), size;
    if (is_union) {
        /* Nor does NVTX say how wide a selector inside the union is. */
        if (schema->type != NVTX_PAYLOAD_SCHEMA_TYPE_UNION || ARRAY_OF(outer->entry) ||
            (first = length_in_record(walk, outer->record, outer->entry->detail)) >= count)
            return lose(walk, key, "is a union whose member cannot be told"), size;
        count = first + 1;
    }

    struct record record = {schema, {bytes.at, size < bytes.size ? size : bytes.size}, {0}};
    __builtin_memset(record.starts, 0xFF, sizeof record.starts);
    size_t at = 0, end = 0;
    walk->depth++;
    for (size_t i = first; i < count && step(walk, key); i++) {
        const struct entry *entry = &schema->entries[i];
        struct field field = {&record,
                              entry,
                              layout_of(walk->domain, entry->type),
                              {outer->record || !*entry->name ? key : NULL, entry->name,
                               *entry->name ? 0 : i,
                               key->is_hidden || (entry->flags & FLAG(HIDE))}};
        if (entry->offset || i == first)
            at = entry->offset;
        else if (field.layout.form || entry_is_pointer(entry, &field.layout))
            at = round_up(at, entry_alignment(entry, &field.layout, schema->packing));
        if (entry->slot)
            record.starts[entry->slot - 1] = at;
        size_t taken = at == UNKNOWN ? lose(walk, &field.key, "has no known offset")
                                     : walk_field(walk, &field, from(record.bytes, at));
        if (__builtin_add_overflow(at, taken, &at))
            at = UNKNOWN;
        end = at > end ? at : end;
    }
    walk->depth--;
    return size != UNKNOWN || is_union ? size : round_up(end, schema->alignment);
}

static void walk_part(struct walk *walk, const nvtxPayloadData_t *part, const struct key *key)
{
    bool is_raw = part->schemaId == NVTX_TYPE_PAYLOAD_SCHEMA_RAW;
    struct layout layout =
        layout_of(walk->domain, is_raw ? NVTX_PAYLOAD_ENTRY_TYPE_BYTE : part->schemaId);
    struct entry entry = is_raw
                             ? (struct entry){.flags = FLAG(ARRAY_FIXED_SIZE), .detail = part->size}
                             : entry_for(part, &layout);
    if (walk->description && layout.form == FORM_SCHEMA && !walk->description->schema_name)
        walk->description->schema_name = layout.schema->name;
    if (!part->payload && part->size)
        lose(walk, key, "is null");
    else if (part->payload && part->schemaId != NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED)
        walk_values(walk, &(struct field){NULL, &entry, layout, *key},
                    (struct bytes){part->payload, part->size});
}

bool decode(const struct payload *payload, struct fields *fields, struct description *description)
{
    if (payload->type != NVTX_PAYLOAD_TYPE_EXT)
        return false;
    struct walk walk = {.domain = payload->domain,
                        .parts = (const nvtxPayloadData_t *)(uintptr_t)payload->value,
                        .fields = fields,
                        .description = description};
    struct key key = {.name = "payload"};
    if (payload->parts < 0 || (payload->parts && !walk.parts))
        lose(&walk, &key, "is null");
    else
        walk.part_count = (size_t)payload->parts;
    for (size_t i = 0; i < walk.part_count && step(&walk, &key); key.number = ++i + 1)
        walk_part(&walk, &walk.parts[i], &key);
    return true;
}

#else

bool decode(const struct payload *payload, struct fields *fields, struct description *description)
{
    (void)payload, (void)fields, (void)description;
    return false;
}

#endif
