#include "core/table.h"

#include <string.h>

enum { FIRST_BUCKETS = 16 };

static void link_entry(struct nvgen_buckets *buckets, struct nvgen_entry *entry)
{
    struct nvgen_entry **head = nvgen_bucket_of(buckets, entry->key);
    STORE(entry->next, *head);
    STORE(*head, entry);
}

static void grow(struct nvgen_table *table, struct nvgen_arena *arena)
{
    struct nvgen_buckets *old = table->buckets;
    size_t size = old ? 4 * (old->mask + 1) : FIRST_BUCKETS;
    struct nvgen_buckets *buckets =
        nvgen_allocate(arena, sizeof *buckets + size * sizeof(struct nvgen_entry *));
    if (!buckets)
        return;
    buckets->mask = size - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        for (struct nvgen_entry *entry; (entry = old->heads[i]);) {
            STORE(old->heads[i], entry->next);
            link_entry(buckets, entry);
        }
    STORE(table->buckets, buckets);
}

bool nvgen_table_add(struct nvgen_table *table, struct nvgen_entry *entry,
                     struct nvgen_arena *arena)
{
    if (!table->buckets || 2 * table->count > table->buckets->mask)
        grow(table, arena);
    if (!table->buckets)
        return false;
    table->count++;
    link_entry(table->buckets, entry);
    return true;
}

void nvgen_table_remove(struct nvgen_table *table, const struct nvgen_entry *entry)
{
    struct nvgen_entry **link = nvgen_bucket_of(table->buckets, entry->key);
    while (*link != entry)
        link = &(*link)->next;
    STORE(*link, entry->next);
    table->count--;
}

uint64_t nvgen_key_of_text(uint64_t key, const char *text)
{
    size_t length = strlen(text);
    uint64_t word;
    for (key = nvgen_key_of_number(key, length); length >= sizeof word; length -= sizeof word) {
        __builtin_memcpy(&word, text, sizeof word);
        key = nvgen_key_of_number(key, word);
        text += sizeof word;
    }
    for (word = 0; length;)
        word = word << 8 | (unsigned char)text[--length];
    return nvgen_key_of_number(key, word);
}
