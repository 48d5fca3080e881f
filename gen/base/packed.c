/* The bytes are an image of the values as they lie in memory, with an offset in place of each
 * pointer. After the image come the offsets of those pointers, how many there are, and a checksum.
 * So unpacking needs no shapes and no memory: it checks the sum, and adds the image's address to
 * each pointer. The checksum starts from the caller's seal, which must tell apart all builds of
 * nvgen, since another may lay its structs out otherwise. */
#include "base/packed.h"

#include "base/map.h"

#include <stdalign.h>

struct packer {
    buffer image;
    LIST(uint64_t) pointers;
    struct map texts, structs; /* each leads to its offset plus one, so that null means none */
};

struct trailer {
    uint64_t pointer_count, checksum;
};

/* Gives the offset of that many zeros. */
static size_t reserve(struct packer *packer, size_t size, size_t alignment)
{
    static const char zeros[256];
    size_t start = (packer->image.count + alignment - 1) / alignment * alignment;
    for (size_t left; (left = start + size - packer->image.count);)
        append_bytes(&packer->image, zeros, left < sizeof zeros ? left : sizeof zeros);
    return start;
}

static void point(struct packer *packer, size_t at, size_t target)
{
    memcpy(packer->image.items + at, &target, sizeof target);
    push(&packer->pointers, at);
}

static void put(struct packer *packer, size_t at, const struct shape *shape, const char *value);

static void put_items(struct packer *packer, size_t at, const struct shape *shape,
                      const char *items, size_t count)
{
    if (shape->kind == SHAPE_NUMBER)
        memcpy(packer->image.items + at, items, count * shape->size);
    else
        for (size_t i = 0; i < count; i++)
            put(packer, at + i * shape->size, shape, items + i * shape->size);
}

static size_t place_text(struct packer *packer, const char *text)
{
    void **slot = map_slot(&packer->texts, text);
    if (!*slot) {
        *slot = (void *)(packer->image.count + 1);
        append_bytes(&packer->image, text, strlen(text) + 1);
    }
    return (size_t)*slot - 1;
}

/* The size is part of the key, since a struct has the address of its first field. The shape cannot
 * be: a const struct has another shape than the plain one. */
static size_t place_struct(struct packer *packer, const struct shape *shape, const char *value)
{
    void **slot = map_slot_by_numbers(&packer->structs, "%p %zx", (const void *)value, shape->size);
    if (*slot)
        return (size_t)*slot - 1;
    size_t at = reserve(packer, shape->size, alignof(uint64_t));
    *slot = (void *)(at + 1);
    put(packer, at, shape, value);
    return at;
}

/* A list ends in a zeroed item, and has no room to spare, so that it moves if it grows. */
static void put_list(struct packer *packer, size_t at, const struct shape *item, const char *value)
{
    buffer list; /* every list has this layout */
    memcpy(&list, value, sizeof list);
    if (!list.items)
        return;
    size_t items = reserve(packer, (list.count + 1) * item->size, alignof(uint64_t));
    memcpy(packer->image.items + at, &(buffer){NULL, list.count, list.count + 1}, sizeof list);
    point(packer, at + offsetof(buffer, items), items);
    put_items(packer, items, item, list.items, list.count);
}

static void put(struct packer *packer, size_t at, const struct shape *shape, const char *value)
{
    const char *target;
    switch (shape->kind) {
    case SHAPE_NUMBER:
        put_items(packer, at, shape, value, 1);
        break;
    case SHAPE_TEXT:
    case SHAPE_POINTER:
        memcpy(&target, value, sizeof target);
        if (target)
            point(packer, at,
                  shape->kind == SHAPE_TEXT ? place_text(packer, target)
                                            : place_struct(packer, shape->item, target));
        break;
    case SHAPE_ARRAY:
        put_items(packer, at, shape->item, value, shape->size / shape->item->size);
        break;
    case SHAPE_LIST:
        put_list(packer, at, shape->item, value);
        break;
    case SHAPE_STRUCT:
        for (const struct shape_field *field = shape->fields; field->shape; field++)
            put(packer, at + field->offset, field->shape, value + field->offset);
        break;
    case SHAPE_OPAQUE: /* the build has refused it */
        __builtin_trap();
    }
}

static uint64_t checksum_of(buffer bytes, uint64_t seal)
{
    return hash_number(seal, hash_bytes(bytes.items, bytes.count - sizeof(uint64_t)));
}

buffer pack(const struct shape *shape, const void *value, uint64_t seal)
{
    struct packer packer = {0};
    place_struct(&packer, shape, value);
    reserve(&packer, 0, alignof(uint64_t));
    struct trailer trailer = {.pointer_count = packer.pointers.count};
    buffer bytes = packer.image;
    if (packer.pointers.count)
        append_bytes(&bytes, (const char *)packer.pointers.items,
                     packer.pointers.count * sizeof(uint64_t));
    append_bytes(&bytes, (const char *)&trailer, sizeof trailer);
    trailer.checksum = checksum_of(bytes, seal);
    memcpy(bytes.items + bytes.count - sizeof trailer, &trailer, sizeof trailer);
    return bytes;
}

void *unpack(buffer bytes, uint64_t seal)
{
    if (bytes.count <= sizeof(struct trailer) || bytes.count % alignof(uint64_t))
        return NULL;
    const struct trailer *trailer = (const struct trailer *)(bytes.items + bytes.count) - 1;
    if (trailer->checksum != checksum_of(bytes, seal))
        return NULL;
    const uint64_t *pointers = (const uint64_t *)trailer - trailer->pointer_count;
    for (size_t i = 0; i < trailer->pointer_count; i++) {
        size_t offset;
        memcpy(&offset, bytes.items + pointers[i], sizeof offset);
        const char *target = bytes.items + offset;
        memcpy(bytes.items + pointers[i], &target, sizeof target);
    }
    return bytes.items;
}
