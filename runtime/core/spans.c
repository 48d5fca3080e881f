#include "core/spans.h"

#include "core/lock.h"
#include "core/slots.h"
#include "core/table.h"
#include "core/tool.h"
#include "nvgen_hand.h"

#include <pthread.h>
#include <sched.h>

/* Together, about two million. */
enum { SHARDS = 256, MOST_IN_SHARD = 8192, CANDIDATES = 8, MOST_YIELDS = 4000000 };

enum { SPACE_LISTS = 64 };

struct nvgen_space {
    uint64_t key;
    struct nvgen_space *next;
};

struct held {
    void (*end)(void *domain, uint64_t id);
    void *domain;
    uint64_t id;
    const struct nvgen_space *space; /* null unless the span has a label */
};

struct span {
    struct nvgen_entry entry; /* also links the free ones */
    struct held held;
    uint64_t serial;
};

static struct shard {
    const struct nvgen_thread *holder;
    struct nvgen_table table;
    struct nvgen_entry *free;
    uint64_t serial;
    size_t sweep;
    struct nvgen_arena arena;
} __attribute__((aligned(64))) shards[SHARDS];

int nvgen_ids_in_use;
const struct nvgen_space nvgen_id_space = {.key = 0x6A09E667F3BCC908};
const struct nvgen_space nvgen_handle_space = {.key = 0xBB67AE8584CAA73B};
static struct nvgen_space *spaces[SPACE_LISTS];
static bool any_space;

static struct nvgen_space *find_space(uint64_t key)
{
    struct nvgen_space *space = LOAD(spaces[key % SPACE_LISTS]);
    while (space && space->key != key)
        space = space->next;
    return space;
}

static void add_space(void *data)
{
    uint64_t key = *(const uint64_t *)data;
    struct nvgen_space *space = find_space(key) ? NULL : nvgen_locked_allocate(sizeof *space);
    if (!space)
        return;
    if (!any_space)
        nvgen_slots_reset(NULL);
    STORE(any_space, true);
    STORE(nvgen_ids_in_use, 1);
    *space = (struct nvgen_space){key, spaces[key % SPACE_LISTS]};
    STORE(spaces[key % SPACE_LISTS], space);
}

bool nvgen_spans_begun(void)
{
    return LOAD(any_space);
}

struct nvgen_space *nvgen_space_of(uint64_t label, bool make)
{
    uint64_t key = nvgen_key_of_number(0, label);
    struct nvgen_space *space = find_space(key);
    if (space || !make)
        return space;
    nvgen_with_lock(add_space, &key);
    return find_space(key);
}

uint64_t nvgen_span_key(const struct nvgen_space *space, uint64_t value)
{
    return space->key + value;
}

/* Held for a few instructions, and never across a call of the tool. A holder that does not let go
 * has been jumped out of, which the table survives. */
static struct shard *lock_shard(struct shard *shard)
{
    const struct nvgen_thread *self = nvgen_thread(), *holder = NULL;
    for (unsigned yields = 0; !__atomic_compare_exchange_n(&shard->holder, &holder, self, false,
                                                           __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);)
        if (holder != self && yields++ < MOST_YIELDS) {
            sched_yield();
            holder = NULL;
        }
    return shard;
}

static struct shard *lock(uint64_t key)
{
    return lock_shard(&shards[nvgen_key_of_number(0, key) >> 56]);
}

static void unlock(struct shard *shard)
{
    STORE(shard->holder, NULL);
}

static void unlock_in_child(void)
{
    for (struct shard *shard = shards; nvgen_tool && shard < shards + SHARDS; shard++)
        if (shard->holder)
            unlock(shard);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
}

static struct span *find(const struct shard *shard, uint64_t key)
{
    return CONTAINER(nvgen_table_find(&shard->table, key), struct span, entry);
}

static struct held take_out(struct shard *shard, struct span *span)
{
    nvgen_table_remove(&shard->table, &span->entry);
    STORE(span->entry.next, shard->free);
    STORE(shard->free, &span->entry);
    return span->held;
}

/* The oldest of the next few. */
static struct span *old_span(struct shard *shard)
{
    const struct nvgen_buckets *buckets = shard->table.buckets;
    struct span *oldest = NULL;
    for (size_t seen = 0, left = buckets->mask + 1; seen < CANDIDATES && left; left--)
        for (const struct nvgen_entry *entry = buckets->heads[shard->sweep++ & buckets->mask];
             entry; entry = entry->next, seen++)
            if (!oldest || ((const struct span *)entry)->serial < oldest->serial)
                oldest = (struct span *)entry;
    return oldest;
}

static bool put_in(struct shard *shard, uint64_t key, struct held held)
{
    struct span *span =
        shard->free ? (struct span *)shard->free : nvgen_allocate(&shard->arena, sizeof *span);
    if (!span)
        return false;
    STORE(shard->free, span->entry.next);
    SIGNAL_FENCE();
    *span = (struct span){{NULL, key}, held, ++shard->serial};
    return nvgen_table_add(&shard->table, &span->entry, &shard->arena);
}

static void add(uint64_t key, struct held held)
{
    static bool warned;
    struct shard *shard = lock(key);
    struct span *displaced = find(shard, key);
    bool full = !displaced && shard->table.count >= MOST_IN_SHARD;
    if (full)
        displaced = old_span(shard);
    struct held ending = displaced ? take_out(shard, displaced) : held;
    bool added = put_in(shard, key, held);
    unlock(shard);
    if (displaced || !added)
        ending.end(ending.domain, ending.id);
    if (full && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_warn("about two million unique ranges are open; ending old ones to make room");
}

void nvgen_span_start_in(const struct nvgen_space *space, uint64_t key, void *domain,
                         const struct nvgen_event *event)
{
    nvgen_span_end(key, 0);
    add(key, (struct held){nvgen_tool->end, domain, nvgen_tool->start(domain, event), space});
}

void nvgen_span_create_resource(uint64_t key, void *domain, const char *label, uint64_t address)
{
    add(key, (struct held){nvgen_tool->destroy_resource, domain,
                           nvgen_tool->create_resource(domain, label, address), NULL});
}

uint64_t nvgen_span_serial(uint64_t key)
{
    struct shard *shard = lock(key);
    const struct span *span = find(shard, key);
    uint64_t serial = span ? span->serial : 0;
    unlock(shard);
    return serial;
}

void nvgen_spans_visit(const struct nvgen_space *space, nvgen_span_visitor *visit,
                       struct nvgen_call *call)
{
    for (struct shard *shard = shards; shard < shards + SHARDS; unlock(shard++)) {
        const struct nvgen_buckets *buckets = lock_shard(shard)->table.buckets;
        for (size_t i = 0; buckets && i <= buckets->mask; i++)
            for (const struct nvgen_entry *entry = buckets->heads[i]; entry; entry = entry->next)
                if (((const struct span *)entry)->held.space == space)
                    visit(call, entry->key, ((const struct span *)entry)->serial, 0);
    }
}

void nvgen_span_end(uint64_t key, uint64_t serial)
{
    struct shard *shard = lock(key);
    struct span *span = find(shard, key);
    struct held held = {0};
    if (span && (!serial || span->serial == serial))
        held = take_out(shard, span);
    unlock(shard);
    if (held.end)
        held.end(held.domain, held.id);
}
