#include "core/scope.h"

__attribute__((always_inline)) inline uintptr_t
nvgen_scope_settle(struct nvgen_thread *thread, const void *stack, const void *place)
{
    uintptr_t position = nvgen_scope_position(stack);
    nvgen_pop_abandoned(thread, position - 1);
    while (UNLIKELY(nvgen_ended_elsewhere(thread->top)))
        nvgen_pop_through(thread, thread->top);
    if (!place)
        return thread->top->position ? nvgen_owned_position(thread) : ROOT_POSITION - BY_SCOPE;
    const struct nvgen_frame *left = nvgen_scope_abandoned(thread, position, place);
    if (left && left->position == position)
        nvgen_pop_left_through(thread, left);
    return position;
}

uint64_t nvgen_scope_push_slowly(struct nvgen_thread *thread, const struct nvgen_range *range,
                                 const struct nvgen_event *event, const void *stack,
                                 const void *place)
{
    uintptr_t position = nvgen_scope_settle(thread, stack, place);
    range = nvgen_make_room(thread, range, position);
    if (!range)
        return 0;
    return nvgen_scope_push(thread, range, event, position, place);
}
