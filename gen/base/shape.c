#include "base/shape.h"

#include "base/diagnostics.h"

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    const uint64_t both[] = {hash, number};
    return hash_bytes(both, sizeof both);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_number(hash, text ? hash_bytes(text, strlen(text) + 1) : 0);
}

static uint64_t hash_items(uint64_t hash, const struct shape *shape, const char *items,
                           size_t count)
{
    hash = hash_number(hash, count);
    for (size_t i = 0; i < count; i++)
        hash = hash_value(hash, shape, items + i * shape->size);
    return hash;
}

uint64_t hash_value(uint64_t hash, const struct shape *shape, const void *value)
{
    const char *bytes = value, *target;
    buffer list; /* every list has this layout */
    switch (shape->kind) {
    case SHAPE_NUMBER:
        return hash_number(hash, hash_bytes(value, shape->size));
    case SHAPE_TEXT:
        return hash_text(hash, *(const char *const *)value);
    case SHAPE_POINTER:
        memcpy(&target, value, sizeof target);
        return hash_items(hash, shape->item, target, target != NULL);
    case SHAPE_ARRAY:
        return hash_items(hash, shape->item, bytes, shape->size / shape->item->size);
    case SHAPE_LIST:
        memcpy(&list, value, sizeof list);
        return hash_items(hash, shape->item, list.items, list.count);
    case SHAPE_STRUCT:
        for (const struct shape_field *field = shape->fields; field->shape; field++)
            hash = hash_value(hash, field->shape, bytes + field->offset);
        break;
    case SHAPE_OPAQUE:
        for (size_t i = 0; i < shape->size; i++)
            if (bytes[i])
                fatal("a field of the request cannot be hashed; this is a bug in nvgen");
        break;
    }
    return hash;
}
