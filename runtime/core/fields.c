#include "core/fields.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAD_PIECE = 16 };

struct shown {
    struct nvgen_attachment attachment;
    const struct nvgen_range *range;
    const struct nvgen_layout *payload; /* or null */
    size_t count;
    struct part {
        const char *lead; /* "Geo::run(rows=" or ", mode=" */
        size_t lead_length, value;
        const struct nvgen_field *field;
    } parts[];
};

static inline char *put_digits(char *at, uint64_t number, unsigned base)
{
    for (uint64_t power = 1; power <= number / base; power *= base)
        at++;
    char *end = at + 1;
    do
        *at-- = (char)(number % base + (number % base < 10 ? '0' : 'a' - 10));
    while (number /= base);
    return end;
}

__attribute__((noinline)) static char *put_long_text(char *at, const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);
    if (length == LONGEST_TEXT)
        length = nvgen_whole_characters(text, length);
    return mempcpy(at, text, length);
}

/* Most texts are so short that two calls of libc would cost more than the copy. */
static inline char *put_text(char *at, const char *text)
{
    enum { SHORT_TEXT = 8 };
    if (!text)
        return at;
    for (size_t i = 0; i < SHORT_TEXT; i++)
        if (!(at[i] = text[i]))
            return at + i;
    return put_long_text(at, text);
}

/* Copies whole pieces, for which both the lead and the name have room to spare. */
static inline char *put_lead(char *at, const char *lead, size_t length)
{
    for (size_t done = 0; done < length; done += LEAD_PIECE)
        __builtin_memcpy(at + done, lead + done, LEAD_PIECE);
    return at + length;
}

/* With a point, whatever the program's locale has in its place. */
__attribute__((noinline)) static char *put_real(char *at, nvgen_word bits)
{
    double real;
    char text[32];
    __builtin_memcpy(&real, &bits, sizeof real);
    snprintf(text, sizeof text, "%g", real);
    for (const char *from = text; *from; from++)
        if (strchr("0123456789+-einfa", *from))
            *at++ = *from;
        else if (at[-1] != '.')
            *at++ = '.';
    return at;
}

static char *put_value(char *at, const struct nvgen_field *field, nvgen_word bits)
{
    if ((field->type & ~NVGEN_SHOWN) == NVGEN_FIELD_TEXT)
        return put_text(at, (const char *)(uintptr_t)bits);
    for (const struct nvgen_enumerator *known = field->enumerators; known && known->name; known++)
        if (known->value == bits)
            return put_text(at, known->name);
    switch (field->type & ~NVGEN_SHOWN) {
    case NVGEN_FIELD_ADDRESS:
        return put_digits(put_text(at, "0x"), bits, 16);
    case NVGEN_FIELD_FLOAT:
    case NVGEN_FIELD_DOUBLE:
        return put_real(at, bits);
    case NVGEN_FIELD_INT32:
    case NVGEN_FIELD_INT64:
        if ((int64_t)bits < 0) {
            *at++ = '-';
            bits = -bits;
        }
        __attribute__((fallthrough));
    default:
        return put_digits(at, bits, 10);
    }
}

/* The name goes as text: registered strings stay with the tool for good. */
static void attach_shown(struct nvgen_event *event, const struct nvgen_layout *layout,
                         const nvgen_word *values, struct nvgen_payload *room)
{
    const struct shown *shown = (const struct shown *)layout;
    char *name = ((struct nvgen_room *)room)->name, *at = name, *end = name + LONGEST_NAME - 1;
    for (const struct part *part = shown->parts; part < shown->parts + shown->count && at < end;
         part++) {
        size_t left = (size_t)(end - at);
        at = put_lead(at, part->lead, part->lead_length < left ? part->lead_length : left);
        at = put_value(at, part->field, values[part->value]);
    }
    if (at >= end)
        at = name + nvgen_whole_characters(name, LONGEST_NAME - 1);
    at[0] = ')';
    at[1] = '\0';
    nvgen_tool->make_event(event, name, NULL, shown->range->color, shown->range->category);
    if (shown->payload)
        nvgen_tool->attach_fields(event, shown->payload, values, room);
}

static void attach_nothing(struct nvgen_event *event, const struct nvgen_layout *layout,
                           const nvgen_word *values, struct nvgen_payload *room)
{
    (void)event, (void)layout, (void)values, (void)room;
}

/* Those of show= come first, so they win over a field of args= with the same name. */
static bool is_shown(const struct nvgen_field *fields, const struct nvgen_field *field)
{
    if ((field->type & ~NVGEN_SHOWN) > NVGEN_FIELD_TEXT)
        return false;
    while (strcmp(fields->name, field->name) != 0)
        fields++;
    return (field->type & NVGEN_SHOWN) || (nvgen_shows_args && fields == field);
}

static bool add_part(struct shown *shown, const struct nvgen_field *field, size_t value)
{
    const char *label = shown->count ? "" : shown->range->label;
    char *lead =
        nvgen_locked_allocate(strlen(label) + strlen(field->name) + sizeof ", =" + LEAD_PIECE);
    if (!lead)
        return false;
    char *end = stpcpy(stpcpy(stpcpy(lead, label), shown->count ? ", " : "("), field->name);
    *end++ = '=';
    shown->parts[shown->count++] = (struct part){lead, (size_t)(end - lead), value, field};
    return true;
}

/* The fields must stay for as long as the result is used. */
static const struct nvgen_attachment *attachment_for(const struct nvgen_range *range,
                                                     const struct nvgen_field *fields)
{
    const size_t stride = sizeof(struct nvgen_value) / sizeof(nvgen_word);
    size_t count = 0;
    while (fields[count].name)
        count++;
    struct shown *shown = nvgen_locked_allocate(sizeof *shown + count * sizeof(struct part));
    if (!shown)
        return NULL;
    shown->range = range;
    bool has_payload = false;
    for (size_t i = 0; i < count; i++) {
        has_payload |= fields[i].type <= NVGEN_FIELD_TEXT;
        if (is_shown(fields, &fields[i]) && !add_part(shown, &fields[i], i * stride))
            return NULL;
    }
    static const struct nvgen_attachment nothing = {.attach = attach_nothing};
    if (!nvgen_tool->add_fields && !shown->count)
        return &nothing;
    if (nvgen_tool->add_fields && (has_payload || !shown->count))
        shown->payload =
            nvgen_tool->add_fields(range->domain, fields, stride, nvgen_locked_allocate);
    shown->attachment = shown->count
                            ? (struct nvgen_attachment){attach_shown, shown}
                            : (struct nvgen_attachment){nvgen_tool->attach_fields, shown->payload};
    return shown->attachment.layout ? &shown->attachment : NULL;
}

/* From "Fast=0 Exact=1 ". */
static const struct nvgen_enumerator *read_enumerators(const char *text)
{
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += *at == '=';
    char *at = count ? nvgen_copy(&nvgen_locked_arena, text) : NULL;
    struct nvgen_enumerator *list = at ? nvgen_locked_allocate((count + 1) * sizeof *list) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        list[i].name = strsep(&at, "=");
        list[i].value = strtoull(strsep(&at, " "), NULL, 10);
    }
    return list;
}

/* A function's fields with one set of types. A template has one for each instantiation. */
struct nvgen_shape {
    const struct nvgen_shape *next;
    const struct nvgen_attachment *attachment;
    struct nvgen_field fields[];
};

/* The attachment for values of these types, or null if there is none yet. */
static inline const struct nvgen_attachment *find_attachment(const struct nvgen_extras *extras,
                                                             const struct nvgen_value *values)
{
    for (const struct nvgen_shape *shape = LOAD(extras->shapes); LIKELY(shape);
         shape = shape->next) {
        const struct nvgen_value *value = values;
        for (const struct nvgen_field *field = shape->fields;
             LIKELY(field->type == (int)value->nvgen_type); value++)
            if (!(++field)->name)
                return shape->attachment;
    }
    return NULL;
}

struct wanted_shape {
    struct nvgen_extras *extras;
    const struct nvgen_range *range;
    const struct nvgen_value *values;
};

__attribute__((cold)) static void add_shape(void *data)
{
    const struct wanted_shape *wanted = data;
    struct nvgen_extras *extras = wanted->extras;
    if (find_attachment(extras, wanted->values))
        return;
    const char *text = extras->fields;
    size_t count = 0;
    for (const char *name = text; *name && count < MOST_FIELDS; count++)
        name = nvgen_text_after(nvgen_text_after(name));
    struct nvgen_shape *shape =
        nvgen_locked_allocate(sizeof *shape + (count + 1) * sizeof(struct nvgen_field));
    if (!shape)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *name = nvgen_copy(&nvgen_locked_arena, text),
                   *enumerators = nvgen_text_after(text);
        if (!name)
            return;
        shape->fields[i] = (struct nvgen_field){name, (int)wanted->values[i].nvgen_type,
                                                read_enumerators(enumerators)};
        text = nvgen_text_after(enumerators);
    }
    shape->attachment = attachment_for(wanted->range, shape->fields);
    shape->next = extras->shapes;
    if (!shape->attachment)
        return;
    STORE(extras->shapes, shape);
    if (!extras->types_vary)
        STORE(extras->attachment, shape->attachment);
}

const struct nvgen_attachment *nvgen_attachment_of(struct nvgen_extras *extras,
                                                   const struct nvgen_range *range,
                                                   const struct nvgen_value *values)
{
    const struct nvgen_attachment *attachment = find_attachment(extras, values);
    if (LIKELY(attachment))
        return attachment;
    nvgen_with_lock(add_shape, &(struct wanted_shape){extras, range, values});
    return find_attachment(extras, values);
}
