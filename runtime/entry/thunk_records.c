#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/thunk_records.h"

#include "entry/thunk_returns.h"

enum { BUCKET_BITS = 12, TICKETS = KEY_TICKETS >> KEY_TICKET_SHIFT };

/* A record never leaves its list. A free one serves any position of its bucket. */
static struct nvgen_record *buckets[1 << BUCKET_BITS];

static struct nvgen_record **bucket_of(uintptr_t position)
{
    return &buckets[position * 0x9E3779B97F4A7C15ULL >> (64 - BUCKET_BITS)];
}

static struct nvgen_record *record_at(uintptr_t position)
{
    struct nvgen_record *record = LOAD(*bucket_of(position));
    while (record && LOAD(record->position) != position)
        record = record->next;
    return record;
}

uintptr_t nvgen_record_ticket(const struct nvgen_record *record)
{
    return (record->dropped % TICKETS + 1) << KEY_TICKET_SHIFT;
}

struct nvgen_record *nvgen_record_of(uintptr_t position, uintptr_t key)
{
    struct nvgen_record *record = key & KEY_TICKETS ? record_at(position) : NULL;
    return record && nvgen_record_ticket(record) == (key & KEY_TICKETS) ? record : NULL;
}

static struct nvgen_record *take_free_record(uintptr_t position)
{
    for (struct nvgen_record *record = LOAD(*bucket_of(position)); record; record = record->next) {
        uintptr_t none = 0;
        if (!LOAD(record->position) &&
            __atomic_compare_exchange_n(&record->position, &none, position, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return record;
    }
    return NULL;
}

static struct nvgen_record *add_record(struct nvgen_arena *arena, uintptr_t position)
{
    struct nvgen_record **bucket = bucket_of(position);
    struct nvgen_record *record = nvgen_allocate(arena, sizeof *record);
    if (!record)
        return NULL;
    record->position = position;
    record->next = LOAD(*bucket);
    while (!__atomic_compare_exchange_n(bucket, &record->next, record, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return record;
}

struct nvgen_record *nvgen_record_take(struct nvgen_thread *thread, uintptr_t position)
{
    /* A thread gets its arena, which replays need too, with its first state. */
    static unsigned arena_key;
    if (!nvgen_state(thread, &arena_key, 1))
        return NULL;
    struct nvgen_record *record = record_at(position);
    if (!record) {
        record = take_free_record(position);
        return record ? record : add_record(&thread->storage->arena, position);
    }
    if (record->replays.waiting) {
        record->dropped++;
        nvgen_replay_after(thread, &record->replays, NULL);
    }
    return record;
}

/* A record that has dropped a call stays with its position, so that its ticket is not forgotten. */
void nvgen_record_finish(struct nvgen_thread *thread, struct nvgen_record *record,
                         const struct nvgen_registers *result)
{
    nvgen_replay_after(thread, &record->replays, result);
    if (!record->dropped)
        STORE(record->position, 0);
}

#endif
