/* Where the values of a call's fields go: into the payload, which the back end makes, and after the
 * label, as in Geo::run(rows=3, mode=Fast). */
#ifndef NVGEN_FIELDS_H
#define NVGEN_FIELDS_H

#include "core/stack.h"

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

/* The fields must stay for as long as it is used, and their values will come `stride` words apart.
 * Null if memory has run out. Needs the lock. */
const struct nvgen_attachment *nvgen_attachment_for(const struct nvgen_range *range,
                                                    const struct nvgen_field *fields,
                                                    size_t stride);

#endif
