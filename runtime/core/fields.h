/* Where the values of a call's fields go: into the payload, which the back end makes, and after the
 * label, as in Geo::run(rows=3, mode=Fast). */
#ifndef NVGEN_FIELDS_H
#define NVGEN_FIELDS_H

#include "core/stack.h"

#include <string.h>

/* An event, and what it points to while the tool is being called. A name is cut after its last
 * value. */
struct nvgen_room {
    struct nvgen_payload payload;
    struct nvgen_event event;
    char name[NVGEN_LONGEST_NAME + LONGEST_TEXT];
};

/* Puts values into an event, given the payload of a room. With nothing to show, it is the back
 * end's own function. */
struct nvgen_attachment {
    nvgen_attach_fn *attach;
    const void *layout;
};

/* The attachment for values of these types. The first call makes it, and if the types cannot vary
 * leaves it in the extras. Null if memory has run out, or the lock cannot be had. */
const struct nvgen_attachment *nvgen_attachment_of(struct nvgen_extras *extras,
                                                   const struct nvgen_range *range,
                                                   const struct nvgen_value *values);

#endif
