/* The runtime's hash table: from 64-bit keys to entries that their owners embed.
 *
 * One thread at a time may change it. Each link changes by one store, so a change that is cut off
 * by fork or by a jump out of a signal handler at worst loses entries. If nothing is ever removed,
 * others may search it meanwhile, and at worst miss an entry while it grows. */
#ifndef NVGEN_TABLE_H
#define NVGEN_TABLE_H

#include "core/support.h"

struct nvgen_entry {
    struct nvgen_entry *next;
    uint64_t key;
};

struct nvgen_table {
    struct nvgen_buckets {
        size_t mask; /* one less than their number */
        struct nvgen_entry *heads[];
    } * buckets;
    size_t count;
};

static inline struct nvgen_entry **nvgen_bucket_of(struct nvgen_buckets *buckets, uint64_t key)
{
    return &buckets->heads[(key * 0x9E3779B97F4A7C15ULL >> 40) & buckets->mask];
}

static inline struct nvgen_entry *nvgen_table_find(const struct nvgen_table *table, uint64_t key)
{
    struct nvgen_buckets *buckets = LOAD(table->buckets);
    struct nvgen_entry *entry = LIKELY(buckets) ? LOAD(*nvgen_bucket_of(buckets, key)) : NULL;
    while (LIKELY(entry) && UNLIKELY(entry->key != key))
        entry = LOAD(entry->next);
    return entry;
}

/* For a key that it lacks. False if memory has run out. */
bool nvgen_table_add(struct nvgen_table *table, struct nvgen_entry *entry,
                     struct nvgen_arena *arena);
void nvgen_table_remove(struct nvgen_table *table, const struct nvgen_entry *entry);

/* A key for texts and numbers: start from 0, and fold in each. Keys are wide enough that equal ones
 * are taken to mean equal things. */
uint64_t nvgen_key_of_text(uint64_t key, const char *text);

static inline uint64_t nvgen_key_of_number(uint64_t key, uint64_t number)
{
    key = (key ^ number ^ 0x2545F4914F6CDD1DULL) * 0xD6E8FEB86659FD93ULL;
    return key ^ key >> 32;
}

#endif
