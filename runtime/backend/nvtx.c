/* Sends ranges to the tool in NVTX_INJECTION64_PATH. */
#include "backend/backend.h"

#include <stdlib.h>
#include <string.h>

/* The tool as `open_tool` found it. Each of these may be null. */
static struct {
    const char *path;
    void *library, *start, *start_extension;
} opened;

#define START_SYMBOL "InitializeInjectionNvtx2"
#define EXTENSION_SYMBOL "InitializeInjectionNvtxExtension"

static void *open_tool(const char *path, nvgen_variable_fn *variable)
{
    (void)variable;
    opened.path = path;
    opened.library = path ? dlopen(path, RTLD_LAZY) : NULL;
    opened.start = opened.library ? dlsym(opened.library, START_SYMBOL) : NULL;
    opened.start_extension = opened.library ? dlsym(opened.library, EXTENSION_SYMBOL) : NULL;
    return opened.library;
}

static void *opened_symbol(void *library, const char *name)
{
    if (!library || library != opened.library)
        return dlsym(library, name);
    return strcmp(name, START_SYMBOL) == 0       ? opened.start
           : strcmp(name, EXTENSION_SYMBOL) == 0 ? opened.start_extension
                                                 : NULL;
}

/* NVTX's headers look for the tool when they are first called. Here they get the answers that
 * `open_tool` has kept. That makes this copy of NVTX unlike the one that a program may have, so
 * its symbols are static, and a link with libnvgen.a does not merge the two. */
#define getenv(name) ((void)(name), opened.path)
#define dlopen(path, flags) ((void)(path), opened.library)
#define dlsym(library, name) opened_symbol(library, name)
#define dlclose(library) ((void)(library))

#include <nvtx3/nvtxDetail/nvtxLinkOnce.h>
#undef NVTX_LINKONCE_DEFINE_GLOBAL
#undef NVTX_LINKONCE_DEFINE_FUNCTION
#define NVTX_LINKONCE_DEFINE_GLOBAL static __attribute__((unused))
#define NVTX_LINKONCE_DEFINE_FUNCTION static __attribute__((unused, noinline))

#include <nvtx3/nvToolsExt.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

/* NVTX's own inline functions would test on every call what the core tests once. */
#define TOOL(function) ((nvgen_fn)NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).function##_impl_fnptr)

typedef nvtxEventAttributes_t attributes;
_Static_assert(sizeof(attributes) <= sizeof(struct nvgen_event), "an event holds NVTX's");

extern struct nvgen_backend nvgen_backend_nvtx;

static const char *tool_path(nvgen_variable_fn *variable)
{
    return variable(sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH");
}

static void load(nvgen_warn_fn *warn)
{
    (void)warn;
    struct nvgen_backend *self = &nvgen_backend_nvtx;
    nvtxInitialize(NULL);
    self->push = (nvgen_begin_fn *)TOOL(nvtxDomainRangePushEx);
    self->pop = (nvgen_end_fn *)TOOL(nvtxDomainRangePop);
    self->mark = (nvgen_begin_fn *)TOOL(nvtxDomainMarkEx);
    self->start = (__typeof__(self->start))TOOL(nvtxDomainRangeStartEx);
    self->end = (__typeof__(self->end))TOOL(nvtxDomainRangeEnd);
}

static void *add_domain(const char *name)
{
    return nvtxDomainCreateA(name);
}

static void *add_label(void *domain, const char *label)
{
    return nvtxDomainRegisterStringA(domain, label);
}

static void add_category(void *domain, uint32_t number, const char *name)
{
    nvtxDomainNameCategoryA(domain, number, name);
}

static void make_event(struct nvgen_event *event, const char *label, void *handle, uint32_t color,
                       uint32_t category)
{
    *(attributes *)event =
        (attributes){.version = NVTX_VERSION,
                     .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                     .category = category,
                     .colorType = NVTX_COLOR_ARGB,
                     .color = color,
                     .messageType = handle ? NVTX_MESSAGE_TYPE_REGISTERED : NVTX_MESSAGE_TYPE_ASCII,
                     .message.ascii = handle ? handle : label};
}

static void attach_number(struct nvgen_event *event, int32_t type, uint64_t bits)
{
    ((attributes *)event)->payloadType = type;
    ((attributes *)event)->payload.ullValue = bits;
}

static void attach_size(struct nvgen_event *event, uint64_t bytes)
{
    attach_number(event, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, bytes);
}

static uint64_t create_resource(void *domain, const char *label, uint64_t address)
{
    nvtxResourceAttributes_t resource = {.version = NVTX_VERSION,
                                         .size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE,
                                         .identifierType = NVTX_RESOURCE_TYPE_GENERIC_POINTER,
                                         .identifier.ullValue = address,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = label};
    return (uintptr_t)nvtxDomainResourceCreate(domain, &resource);
}

static void destroy_resource(void *domain, uint64_t id)
{
    (void)domain;
    nvtxDomainResourceDestroy((nvtxResourceHandle_t)(uintptr_t)id);
}

/* Text is in the payload itself, since nsys loses a field that points to it. It also loses whatever
 * follows a text. So the first part has all the numbers and then the first text, and each further
 * text is a part of its own. A toolkit or a tool with no schemas gets the first number alone. */
struct nvgen_layout {
    size_t number_count, text_count, part_count, numbers_size, stride;
    int32_t first_type;
    struct number {
        uint16_t value, offset, type;
    } numbers[MOST_FIELDS];
    unsigned char texts[MOST_FIELDS];
    uint64_t schemas[];
};

static size_t width_of(int type)
{
    return type == NVGEN_FIELD_INT32 || type == NVGEN_FIELD_UINT32 || type == NVGEN_FIELD_FLOAT
               ? sizeof(uint32_t)
               : sizeof(uint64_t);
}

#ifdef NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME

/* A tool that lacks the extension answers with all ones. */
static uint64_t or_none(uint64_t schema)
{
    return schema == UINT64_MAX ? 0 : schema;
}

/* What the tool is given stays for good, since it need not copy it. */
static const char *keep(const char *text, nvgen_allocate_fn *allocate)
{
    char *copy = allocate(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

static uint64_t add_enumeration(void *domain, const struct nvgen_field *field,
                                nvgen_allocate_fn *allocate)
{
    size_t count = 0, width = width_of(field->type);
    while (field->enumerators[count].name)
        count++;
    nvtxPayloadEnum_t *entries = allocate(count * sizeof *entries);
    if (!entries)
        return 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = field->enumerators[i].value;
        entries[i].name = keep(field->enumerators[i].name, allocate);
        entries[i].value = width == sizeof(uint32_t) ? (uint32_t)value : value;
    }
    nvtxPayloadEnumAttr_t enumeration = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                                      NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                                      NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
                                         .entries = entries,
                                         .numEntries = count,
                                         .sizeOfEnum = width};
    return or_none(nvtxPayloadEnumRegister(domain, &enumeration));
}

static uint64_t add_schema(void *domain, const struct nvgen_field *fields,
                           const struct nvgen_layout *layout, size_t part,
                           nvgen_allocate_fn *allocate)
{
    static const uint64_t types[] = {
        NVTX_PAYLOAD_ENTRY_TYPE_INT32,   NVTX_PAYLOAD_ENTRY_TYPE_UINT32,
        NVTX_PAYLOAD_ENTRY_TYPE_INT64,   NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
        NVTX_PAYLOAD_ENTRY_TYPE_FLOAT,   NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE,
        NVTX_PAYLOAD_ENTRY_TYPE_ADDRESS, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING};
    size_t numbers = part ? 0 : layout->number_count, count = numbers + (layout->text_count > 0);
    nvtxPayloadSchemaEntry_t *entries = allocate((count + 1) * sizeof *entries);
    if (!entries)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct nvgen_field *field =
            &fields[(i < numbers ? layout->numbers[i].value : layout->texts[part]) /
                    layout->stride];
        uint64_t enumeration = field->enumerators ? add_enumeration(domain, field, allocate) : 0;
        entries[i].name = keep(field->name, allocate);
        entries[i].type = enumeration ? enumeration : types[field->type];
        entries[i].flags = i < numbers ? 0 : NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED;
    }
    nvtxPayloadSchemaAttr_t schema = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                      .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,
                                      .entries = entries,
                                      .numEntries = count};
    return or_none(nvtxPayloadSchemaRegister(domain, &schema));
}

static size_t put_text(char *to, const char *text)
{
    size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;
    if (length == LONGEST_TEXT)
        length = nvgen_whole_characters(text, length);
    if (length)
        memcpy(to, text, length);
    to[length] = '\0';
    return length + 1;
}

struct parts {
    nvtxPayloadData_t parts[MOST_FIELDS];
    char bytes[MOST_FIELDS * (LONGEST_TEXT + 1)];
};
_Static_assert(sizeof(struct parts) <= sizeof(struct nvgen_payload), "the parts fit");

__attribute__((noinline)) static void
put_texts(struct parts *room, const struct nvgen_layout *layout, const nvgen_word *values)
{
    char *start = room->bytes, *end = start + layout->numbers_size;
    for (size_t i = 0; i < layout->text_count; i++, start = end) {
        end += put_text(end, (const char *)(uintptr_t)values[layout->texts[i]]);
        room->parts[i] = (nvtxPayloadData_t){layout->schemas[i], (size_t)(end - start), start};
    }
}

static void attach_parts(attributes *event, const struct nvgen_layout *layout,
                         const nvgen_word *values, struct parts *room)
{
    for (size_t i = 0; i < layout->number_count; i++) {
        const struct number *number = &layout->numbers[i];
        union {
            uint64_t wide;
            uint32_t narrow;
            double real;
            float single;
        } bits = {values[number->value]};
        if (number->type == NVGEN_FIELD_FLOAT)
            bits.single = (float)bits.real;
        else if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && width_of(number->type) < sizeof bits)
            bits.narrow = (uint32_t)bits.wide;
        __builtin_memcpy(room->bytes + number->offset, &bits, sizeof bits);
    }
    room->parts[0] = (nvtxPayloadData_t){layout->schemas[0], layout->numbers_size, room->bytes};
    event->payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event->reserved0 = (int32_t)layout->part_count;
    event->payload.ullValue = (uintptr_t)room->parts;
    if (layout->text_count)
        put_texts(room, layout, values);
}

#else
#define add_schema(...) ((void)domain, 0)
#define attach_parts(...) ((void)room)
#endif

static int32_t scalar_type(int type)
{
    return type == NVGEN_FIELD_FLOAT || type == NVGEN_FIELD_DOUBLE ? NVTX_PAYLOAD_TYPE_DOUBLE
           : type == NVGEN_FIELD_INT32 || type == NVGEN_FIELD_INT64
               ? NVTX_PAYLOAD_TYPE_INT64
               : NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
}

static const struct nvgen_layout *add_fields(void *domain, const struct nvgen_field *fields,
                                             size_t stride, nvgen_allocate_fn *allocate)
{
    size_t count = 0;
    while (fields[count].name)
        count++;
    struct nvgen_layout *layout = allocate(sizeof *layout + (count + 1) * sizeof(uint64_t));
    if (!layout)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        int type = fields[i].type;
        size_t width = width_of(type), offset = (layout->numbers_size + width - 1) / width * width;
        if (type == NVGEN_FIELD_TEXT) {
            layout->texts[layout->text_count++] = (unsigned char)(i * stride);
        } else if (type < NVGEN_FIELD_TEXT) {
            layout->numbers[layout->number_count++] =
                (struct number){(uint16_t)(i * stride), (uint16_t)offset, (uint16_t)type};
            layout->numbers_size = offset + width;
        }
    }
    layout->stride = stride;
    layout->first_type = scalar_type(layout->numbers[0].type);
    layout->part_count = layout->text_count ? layout->text_count : layout->number_count > 0;
    for (size_t i = 0; i < layout->part_count; i++)
        if (!(layout->schemas[i] = add_schema(domain, fields, layout, i, allocate)))
            layout->part_count = 0;
    return layout;
}

static void attach_fields(struct nvgen_event *event, const struct nvgen_layout *layout,
                          const nvgen_word *values, struct nvgen_payload *room)
{
    if (layout->part_count)
        attach_parts((attributes *)event, layout, values, (struct parts *)room);
    else if (layout->number_count)
        attach_number(event, layout->first_type, values[layout->numbers[0].value]);
}

struct nvgen_backend nvgen_backend_nvtx = {.tool_path = tool_path,
                                           .open = open_tool,
                                           .load = load,
                                           .add_domain = add_domain,
                                           .add_label = add_label,
                                           .add_category = add_category,
                                           .add_fields = add_fields,
                                           .make_event = make_event,
                                           .attach_fields = attach_fields,
                                           .attach_size = attach_size,
                                           .create_resource = create_resource,
                                           .destroy_resource = destroy_resource};
