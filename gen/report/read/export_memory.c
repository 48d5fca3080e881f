#include "report/read/export_memory.h"

struct level {
    struct space space;
    uint64_t bytes;
    LIST(struct holding *) holdings;
};

/* `at_peak` is noted at its first change after a peak, so a new peak visits no holding. */
struct holding {
    struct level *level;
    const struct node *node;
    uint64_t bytes, at_peak, peak;
};

static void change(struct holding *holding, uint64_t bytes)
{
    struct level *level = holding->level;
    if (holding->peak != level->space.peak_bytes) {
        holding->peak = level->space.peak_bytes;
        holding->at_peak = holding->bytes;
    }
    holding->bytes += bytes;
    level->bytes += bytes;
    if (level->bytes > level->space.peak_bytes)
        level->space.peak_bytes = level->bytes;
}

static void release_first(struct memory *memory)
{
    struct allocation *heap = memory->live.items, last = heap[--memory->live.count];
    change(heap->holding, -heap->bytes);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < memory->live.count; at = child) {
        child += child + 1 < memory->live.count && heap[child + 1].end < heap[child].end;
        if (last.end <= heap[child].end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
}

static void **slot_of(struct memory *memory, const struct range *range, const void *holder)
{
    return map_slot_by_numbers(&memory->known, "%p %p %p", (const void *)range->domain,
                               (const void *)range->label, holder);
}

static struct holding *holding_for(struct memory *memory, const struct range *range,
                                   const struct node *holder)
{
    struct holding *holding = *slot_of(memory, range, holder);
    if (holding)
        return holding;
    void **slot = slot_of(memory, range, NULL);
    struct level *level = *slot = *slot ? *slot : push(&memory->levels, NEW(struct level));
    level->space.domain = range->domain;
    level->space.label = range->label;
    holding = *slot_of(memory, range, holder) = push(&level->holdings, NEW(struct holding));
    *holding = (struct holding){.level = level, .node = holder};
    return holding;
}

void add_allocation(struct memory *memory, const struct export_event *span,
                    const struct node *holder)
{
    while (memory->live.count && memory->live.items->end <= span->start)
        release_first(memory);
    struct allocation added = {span->is_unclosed ? INT64_MAX : span->end, span->bytes,
                               holding_for(memory, &span->range, holder)};
    change(added.holding, added.bytes);
    push(&memory->live, added);
    struct allocation *heap = memory->live.items;
    size_t at = memory->live.count - 1;
    for (; at && heap[(at - 1) / 2].end > added.end; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

void keep_peaks(struct memory *memory, struct profile *profile, int32_t rank)
{
    each (level, memory->levels) {
        struct space *space = &(*level)->space;
        space->rank = rank;
        each (at, (*level)->holdings) {
            uint64_t bytes = (*at)->peak == space->peak_bytes ? (*at)->at_peak : (*at)->bytes;
            if (bytes)
                push(&space->at_peak, {(*at)->node, bytes});
        }
        profile_space(profile, *space);
    }
    *memory = (struct memory){0};
}
