#include "base/map.h"

#include "base/text.h"

#include <stdarg.h>

enum { FIRST_CAPACITY = 8 };

struct map_entry {
    const char *key;
    void *value;
    uint64_t hash;
};

static struct map_entry *probe(const struct map *map, const char *key, uint64_t hash)
{
    for (size_t i = hash ^ hash >> 32;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && equal(entry->key, key)))
            return entry;
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? probe(map, key, hash_bytes(key, strlen(key)))->value : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = allocate(map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

static void **slot_of(struct map *map, const char *key, bool copies)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    uint64_t hash = hash_bytes(key, strlen(key));
    struct map_entry *entry = probe(map, key, hash);
    if (!entry->key) {
        *entry = (struct map_entry){copies ? copy(key) : key, NULL, hash};
        map->count++;
    }
    return &entry->value;
}

void **map_slot(struct map *map, const char *key)
{
    return slot_of(map, key, false);
}

/* Takes the argument of the conversion after a '%'. */
static uint64_t next_number(const char *conversion, va_list *numbers)
{
    if (*conversion == 'a') {
        union {
            double real;
            uint64_t bits;
        } number = {va_arg(*numbers, double)};
        return number.bits;
    }
    if (*conversion == 'p')
        return (uintptr_t)va_arg(*numbers, void *);
    return *conversion == 'l' || *conversion == 'z' ? va_arg(*numbers, uint64_t)
                                                    : va_arg(*numbers, unsigned);
}

/* The key has seven bits of a number in each byte, since printf would take most of a lookup's time.
 */
void **map_slot_by_numbers(struct map *map, const char *pattern, ...)
{
    char key[64], *end = key;
    va_list numbers;
    va_start(numbers, pattern);
    for (const char *at = pattern; *at; at++) {
        if (*at != '%')
            continue;
        for (uint64_t number = next_number(at + 1, &numbers); number; number >>= 7)
            *end++ = (char)(number | 0x80);
        *end++ = ' ';
    }
    va_end(numbers);
    *end = 0;
    return slot_of(map, key, true);
}

bool map_add(struct map *map, const char *key)
{
    void **slot = map_slot(map, key);
    bool added = !*slot;
    *slot = (void *)key;
    return added;
}

const char *map_next(const struct map *map, size_t *position)
{
    const char *key = NULL;
    while (!key && *position < map->capacity)
        key = map->entries[(*position)++].key;
    return key;
}

const char *intern(const char *text)
{
    static struct map known;
    char *kept = map_get(&known, text);
    if (!kept) {
        kept = copy(text);
        *map_slot(&known, kept) = kept;
    }
    return kept;
}
