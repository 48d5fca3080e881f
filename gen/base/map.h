/* A hash table from strings to pointers, in the arena. It is empty when zeroed. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/memory.h"

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

void *map_get(const struct map *map, const char *key);

/* Where the key's value is kept, null at first; valid until the next key is added. The key is not
 * copied. */
void **map_slot(struct map *map, const char *key);

/* The key's value, which is a new and zeroed one of that type if it had none. */
#define map_value(map, key, type)                                                                  \
    ({                                                                                             \
        void **value_slot = map_slot(map, key);                                                    \
        (type *)(*value_slot = *value_slot ? *value_slot : NEW(type));                             \
    })

/* As map_slot, for a key of up to four numbers or pointers, which takes memory only if it is new.
 * The pattern only tells their types, as printf's does but with no flags or widths. */
void **map_slot_by_numbers(struct map *map, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* For a map used as a set: true if the key is new. */
bool map_add(struct map *map, const char *key);

/* The next key from a position that starts at 0, in no particular order; null after the last. */
const char *map_next(const struct map *map, size_t *position);

/* A copy that lasts, and the same one for equal texts. */
const char *intern(const char *text);

#endif
