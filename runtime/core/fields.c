#include "core/fields.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/tool.h"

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

/* Copies whole pieces, for which both the lead and the name have room to spare. */
static inline char *put_lead(char *at, const char *lead, size_t length)
{
    for (size_t done = 0; done < length; done += LEAD_PIECE)
        __builtin_memcpy(at + done, lead + done, LEAD_PIECE);
    return at + length;
}

/* The name goes as text: registered strings stay with the tool for good. */
static void attach_shown(struct nvgen_event *event, const struct nvgen_layout *layout,
                         const nvgen_word *values, struct nvgen_payload *room)
{
    const struct shown *shown = (const struct shown *)layout;
    char *name = ((struct nvgen_room *)room)->name, *at = name,
         *end = name + NVGEN_LONGEST_NAME - 1;
    for (const struct part *part = shown->parts; part < shown->parts + shown->count && at < end;
         part++) {
        size_t left = (size_t)(end - at);
        at = put_lead(at, part->lead, part->lead_length < left ? part->lead_length : left);
        at = nvgen_put_value(at, part->field, values[part->value]);
    }
    nvgen_close_name(name, at);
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

/* A function's fields with one set of types. A template has one for each instantiation. */
struct nvgen_shape {
    const struct nvgen_shape *next;
    const struct nvgen_attachment *attachment;
    const struct nvgen_field *fields;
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
    struct nvgen_shape *shape = nvgen_locked_allocate(sizeof *shape);
    if (!shape)
        return;
    shape->fields = nvgen_read_fields(extras->fields, wanted->values, nvgen_locked_allocate);
    if (!shape->fields)
        return;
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
