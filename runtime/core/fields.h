/* Where the values of a call's fields go: into the payload, which the back end makes, and after the
 * label, as in Geo::run(rows=3, mode=Fast). */
#ifndef NVGEN_FIELDS_H
#define NVGEN_FIELDS_H

#include "core/stack.h"

#include <string.h>

enum { LONGEST_NAME = 2047 };

/* What an event points to while the tool is being called. A name is cut after its last value. */
struct nvgen_room {
    struct nvgen_payload payload;
    char name[LONGEST_NAME + LONGEST_TEXT];
};

/* Puts values into an event, given the payload of a room. With nothing to show, it is the back
 * end's own function. */
struct nvgen_attachment {
    nvgen_attach_fn *attach;
    const void *layout;
};

/* A function's fields with one set of types. A template has one for each instantiation. */
struct nvgen_shape {
    const struct nvgen_shape *next;
    const struct nvgen_attachment *attachment;
    struct nvgen_field fields[];
};

/* The attachment for values of these types, or null if there is none yet. */
static inline const struct nvgen_attachment *
nvgen_attachment_find(const struct nvgen_extras *extras, const struct nvgen_value *values)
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

/* Makes it. Null if memory has run out, or the lock cannot be had. */
const struct nvgen_attachment *nvgen_attachment_add(struct nvgen_extras *extras,
                                                    const struct nvgen_range *range,
                                                    const struct nvgen_value *values);

/* For strings that follow each other, as in nvgen_extras.fields. */
static inline const char *nvgen_text_after(const char *text)
{
    return text + strlen(text) + 1;
}

#endif
