#include "memory.h"

#include "file.h"
#include "paths.h"

#include <sched.h>
#include <string.h>

/* A peak is a fact about all threads at one moment, so those that allocate in one space take turns,
 * for a few instructions each. */
struct space {
    struct trace_space *record;
    uint64_t offset;
    const struct name *domain;
    const char *label;
    struct space *next;
    int taken;
};

static struct space *spaces;
static struct nvgen_arena arena;

static struct space *space_of(const struct path *path)
{
    struct space *space = spaces;
    while (space && (space->domain != path->domain || strcmp(space->label, path->label) != 0))
        space = space->next;
    if (space || !(space = nvgen_allocate(&arena, sizeof *space)))
        return space;
    struct trace_space fixed = {.record.type = TRACE_SPACE};
    const char *strings[] = {name_text(path->domain), path->label, NULL};
    *space = (struct space){.domain = path->domain, .label = path->label, .next = spaces};
    space->record = file_append(&fixed.record, sizeof fixed, strings, &space->offset);
    return space->record ? spaces = space : NULL;
}

void memory_attach(struct path *path)
{
    struct space *space = path->offset ? space_of(path) : NULL;
    if (!space)
        return;
    struct trace_holder fixed = {
        .record.type = TRACE_HOLDER, .node = path->offset, .space = space->offset};
    path->holding = (struct holding){file_reserve(&fixed.record, sizeof fixed, TRACE_ALIGNMENT),
                                     space, space->offset};
}

static void take_turn(struct space *space)
{
    while (__atomic_exchange_n(&space->taken, 1, __ATOMIC_ACQUIRE))
        sched_yield();
}

/* A new peak visits no holder. Each notes what it had when it next changes. */
uint64_t memory_change(const struct holding *holding, int64_t bytes)
{
    struct trace_holder *holder = holding->holder;
    struct trace_space *space = holding->space->record;
    take_turn(holding->space);
    if (holder->peak != space->peak) {
        holder->at_peak = holder->bytes;
        holder->peak = space->peak;
    }
    holder->bytes += (uint64_t)bytes;
    uint64_t now = space->bytes += (uint64_t)bytes;
    if (now > space->peak)
        space->peak = now;
    STORE(holding->space->taken, 0);
    return now;
}

void memory_hold_all(void)
{
    for (struct space *space = spaces; space; space = space->next)
        take_turn(space);
}

void memory_forget_peak(struct trace_space *space)
{
    space->peak = space->bytes;
}

/* No space has such a peak, so the holder counts as unchanged since the latest. */
void memory_forget_share(struct trace_holder *holder)
{
    holder->peak = UINT64_MAX;
}

void memory_release_all(void)
{
    for (struct space *space = spaces; space; space = space->next)
        STORE(space->taken, 0);
}

void memory_forget(void)
{
    spaces = NULL;
}
