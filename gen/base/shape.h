/* Descriptions of C types, by which a value is hashed or stored with no list of its fields. The
 * build makes them from the headers: see gen/describe_shapes.c. */
#ifndef BASE_SHAPE_H
#define BASE_SHAPE_H

#include "base/text.h"

enum shape_kind {
    SHAPE_NUMBER,
    SHAPE_TEXT,    /* const char *, which may be null */
    SHAPE_POINTER, /* to one struct, or null */
    SHAPE_ARRAY,
    SHAPE_LIST,
    SHAPE_STRUCT,
    SHAPE_OPAQUE /* anything else, such as the inside of a map */
};

struct shape_field {
    size_t offset;
    const struct shape *shape;
};

struct shape {
    enum shape_kind kind;
    size_t size;
    const struct shape *item;         /* of a pointer, an array or a list */
    const struct shape_field *fields; /* of a struct; the last has no shape */
};

/* Adds a value, and all that it leads to, to a hash. No pointer may lead back, and whatever is
 * opaque must be zero. */
uint64_t hash_value(uint64_t hash, const struct shape *shape, const void *value);

/* These add one number or one text, which may be null. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, const char *text);

#endif
