#include "open.h"

#include "support.h"

#include <sched.h>

/* Together, about two million. */
enum { TABLES = 256, MOST_IN_TABLE = 8192, FIRST_BUCKETS = 8 };

struct entry {
    struct nvgen_key key;
    struct nvgen_open open;
    uint64_t serial;
    struct entry *next; /* in its bucket, or among the free */
    struct entry *older, *newer;
};

static struct table {
    int locked;
    unsigned count, bucket_count;
    uint64_t serial;
    struct entry **buckets, *oldest, *newest, *free;
    struct nvgen_arena arena;
} __attribute__((aligned(64))) tables[TABLES];

static uint64_t hash_of(struct nvgen_key key)
{
    uint64_t hash = (key.value ^ (uintptr_t)key.space) * 0x9E3779B97F4A7C15ULL;
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL >> 32;
}

/* Held for a few instructions, and never across a call of the tool. */
static void lock(struct table *table)
{
    while (__atomic_exchange_n(&table->locked, 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

static struct table *locked_table(struct nvgen_key key)
{
    struct table *table = &tables[hash_of(key) >> 24];
    lock(table);
    return table;
}

static struct entry **link_to(const struct table *table, struct nvgen_key key)
{
    /* Keys that are near each other, as counters and addresses are, get buckets that are too. */
    uint64_t bucket = hash_of((struct nvgen_key){key.space, key.value >> 16}) + (key.value >> 6);
    struct entry **link = &table->buckets[bucket & (table->bucket_count - 1)];
    while (*link && ((*link)->key.value != key.value || (*link)->key.space != key.space))
        link = &(*link)->next;
    return link;
}

static struct entry *find(const struct table *table, struct nvgen_key key)
{
    return table->count ? *link_to(table, key) : NULL;
}

static struct nvgen_open take_out(struct table *table, struct entry *entry)
{
    *link_to(table, entry->key) = entry->next;
    *(entry->older ? &entry->older->newer : &table->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &table->newest) = entry->older;
    entry->next = table->free;
    table->free = entry;
    table->count--;
    return entry->open;
}

static bool grow(struct table *table)
{
    unsigned count = table->bucket_count ? 4 * table->bucket_count : FIRST_BUCKETS;
    struct entry **buckets = nvgen_allocate(&table->arena, count * sizeof(struct entry *));
    if (!buckets)
        return false;
    table->buckets = buckets;
    table->bucket_count = count;
    for (struct entry *entry = table->oldest; entry; entry = entry->newer) {
        entry->next = NULL;
        *link_to(table, entry->key) = entry;
    }
    return true;
}

static bool put_in(struct table *table, struct nvgen_key key, struct nvgen_open open)
{
    if (4 * table->count >= table->bucket_count &&
        !grow(table)) /* sparse: a chain costs cache misses */
        return false;
    struct entry *entry = table->free ? table->free : nvgen_allocate(&table->arena, sizeof *entry);
    if (!entry)
        return false;
    table->free = entry->next;
    *entry = (struct entry){key, open, ++table->serial, NULL, table->newest, NULL};
    *link_to(table, key) = entry;
    *(table->newest ? &table->newest->newer : &table->oldest) = entry;
    table->newest = entry;
    table->count++;
    return true;
}

static void end(struct nvgen_open open)
{
    if (open.is_resource)
        nvtxDomainResourceDestroy((nvtxResourceHandle_t)(uintptr_t)open.id);
    else
        nvtxDomainRangeEnd(open.domain, open.id);
}

void nvgen_open_add(struct nvgen_key key, struct nvgen_open open)
{
    static bool warned;
    struct table *table = locked_table(key);
    struct entry *displaced = find(table, key);
    bool full = !displaced && table->count == MOST_IN_TABLE;
    if (full)
        displaced = table->oldest;
    struct nvgen_open earlier = displaced ? take_out(table, displaced) : open;
    bool added = put_in(table, key, open);
    STORE(table->locked, 0);
    if (displaced || !added)
        end(earlier);
    if (full && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_warn("about two million unique ranges are open; ending old ones to make room");
}

void nvgen_open_start(struct nvgen_key key, nvtxDomainHandle_t domain,
                      const nvtxEventAttributes_t *attributes)
{
    nvgen_open_end(key, 0);
    nvgen_open_add(key,
                   (struct nvgen_open){domain, nvtxDomainRangeStartEx(domain, attributes), false});
}

uint64_t nvgen_open_serial(struct nvgen_key key)
{
    struct table *table = locked_table(key);
    const struct entry *entry = find(table, key);
    uint64_t serial = entry ? entry->serial : 0;
    STORE(table->locked, 0);
    return serial;
}

void nvgen_open_end(struct nvgen_key key, uint64_t serial)
{
    struct table *table = locked_table(key);
    struct entry *entry = find(table, key);
    bool matches = entry && (!serial || entry->serial == serial);
    struct nvgen_open open = matches ? take_out(table, entry) : (struct nvgen_open){0};
    STORE(table->locked, 0);
    if (matches)
        end(open);
}

void nvgen_open_lock_all(void)
{
    for (struct table *table = tables; table < tables + TABLES; table++)
        lock(table);
}

void nvgen_open_unlock_all(void)
{
    for (struct table *table = tables; table < tables + TABLES; table++)
        STORE(table->locked, 0);
}
