#include "spans.h"

#include "clock.h"
#include "file.h"
#include "problems.h"

#include <errno.h>

enum { BLOCK_SPANS = 1024, MOST_BLOCKS = 1 << 16 };

struct span {
    uint64_t id; /* 0 while free */
    uint64_t start, bytes;
    const struct path *path;
    struct span_pool *pool;
    struct span *next;
    uint32_t index, uses, forks;
};

static struct span *blocks[MOST_BLOCKS];
static uint32_t block_count, forks;
static struct nvgen_arena arena;

static struct span *add_block(struct span_pool *pool)
{
    int saved = errno;
    file_lock();
    struct span *block =
        block_count < MOST_BLOCKS ? nvgen_allocate(&arena, BLOCK_SPANS * sizeof *block) : NULL;
    if (block) {
        for (uint32_t i = 0; i < BLOCK_SPANS; i++)
            block[i] = (struct span){.pool = pool,
                                     .next = i + 1 < BLOCK_SPANS ? &block[i + 1] : NULL,
                                     .index = block_count * BLOCK_SPANS + i};
        STORE(blocks[block_count++], block);
        pool->count += BLOCK_SPANS;
    }
    file_unlock();
    errno = saved;
    return block;
}

bool spans_are_over(const struct span_pool *pool)
{
    size_t idle = 0;
    for (const struct span *span = pool->free; span; span = span->next)
        idle++;
    for (const struct span *span = LOAD(pool->returned); span; span = span->next)
        idle++;
    return idle == pool->count;
}

static void hold(struct timeline *timeline, const struct path *path, int64_t bytes, uint64_t now)
{
    uint64_t level = memory_change(&path->holding, bytes);
    if (timeline_wanted)
        timeline_add(timeline, TRACE_LEVEL, path->holding.space_offset, now, level, NULL);
}

uint64_t span_begin(struct span_pool *pool, struct timeline *timeline, const struct path *path,
                    const struct payload *payload, uint64_t now)
{
    struct span *span = pool->free;
    if (!span)
        span = __atomic_exchange_n(&pool->returned, NULL, __ATOMIC_ACQUIRE);
    if (!span)
        span = add_block(pool);
    if (!span) {
        file_set_flag(TRACE_TRUNCATED);
        return 0;
    }
    pool->free = span->next;
    span->uses = span->uses % UINT32_MAX + 1;
    span->path = path;
    span->forks = forks;
    span->start = path->node->latest = now;
    path->node->begun++;
    uint64_t id = (uint64_t)span->uses << 32 | span->index;
    span->bytes = path->holding.holder ? payload_bytes(payload) : 0;
    if (span->bytes)
        hold(timeline, path, (int64_t)span->bytes, span->start);
    if (timeline_wanted)
        timeline_add(timeline, TRACE_START, path->offset, span->start, id, payload);
    STORE(span->id, id);
    return id;
}

void span_end(const struct span_pool *own, struct timeline *timeline, const struct name *domain,
              uint64_t id, const struct payload *payload, uint64_t now)
{
    uint32_t block_index = (uint32_t)id / BLOCK_SPANS;
    struct span *block = block_index < MOST_BLOCKS ? LOAD(blocks[block_index]) : NULL;
    struct span *span = block ? &block[id % BLOCK_SPANS] : NULL;
    if (!span || !__atomic_compare_exchange_n(&span->id, &id, 0, false, __ATOMIC_ACQ_REL,
                                              __ATOMIC_RELAXED)) {
        problem_count(TRACE_UNKNOWN_END, domain, "");
        return;
    }
    if (span->forks != forks)
        return;
    const struct path *path = span->path;
    if (path->domain != domain)
        problem_count(TRACE_WRONG_DOMAIN, path->domain, path->label);
    uint64_t ticks = clock_between(span->start, now);
    __atomic_add_fetch(&path->node->ticks, ticks, __ATOMIC_RELAXED);
    __atomic_add_fetch(&path->node->ended, 1, __ATOMIC_RELAXED);
    if (LIKELY(span->pool == own))
        times_add_own(path->times, ticks, true);
    else if (!times_add_quickly(path->times, ticks, true))
        times_add(path->times, ticks);
    if (span->bytes)
        hold(timeline, path, -(int64_t)span->bytes, now);
    if (timeline_wanted)
        timeline_add(timeline, TRACE_END, path->offset, now, id, payload);
    if (payload)
        payload_check_end(payload, path->label, path->node->color);

    span->next = LOAD(span->pool->returned);
    while (!__atomic_compare_exchange_n(&span->pool->returned, &span->next, span, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

size_t spans_list(struct trace_open *list, size_t room)
{
    size_t count = 0;
    for (uint32_t i = 0; i < block_count * BLOCK_SPANS; i++) {
        const struct span *span = &blocks[i / BLOCK_SPANS][i % BLOCK_SPANS];
        uint64_t id = LOAD(span->id);
        if (id && span->forks == forks && count++ < room)
            list[count - 1] = (struct trace_open){span->path->offset, span->start, id};
    }
    return count;
}

void spans_disown(void)
{
    forks++;
}
