/* Typed wrappers, which call the runtime before and after the real function. */
#include "entry/bind.h"

#include <unwind.h>

__attribute__((noinline)) static void push_slowly(uintptr_t position,
                                                  const struct nvgen_range *range)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (thread) {
        nvgen_push_slowly(thread, range, position);
        nvgen_runtime_leave(thread);
    }
}

void nvgen_wrapper_push(void *place, const struct nvgen_range *range)
{
    uintptr_t position = (uintptr_t)place;
    struct nvgen_thread *thread = nvgen_runtime_try_push(position);
    if (UNLIKELY(!thread))
        return push_slowly(position, range);
    nvgen_push(thread, range, &range->event, position);
    nvgen_runtime_leave(thread);
}

__attribute__((noinline)) static void leave_slowly(uintptr_t position, bool has_returned)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (thread) {
        nvgen_pop_call(thread, position, has_returned);
        nvgen_runtime_leave(thread);
    }
}

void nvgen_leave(void *place)
{
    struct nvgen_thread *thread = nvgen_runtime_try_pop((uintptr_t)place);
    if (UNLIKELY(!thread))
        return leave_slowly((uintptr_t)place, true);
    nvgen_pop(thread);
    nvgen_runtime_leave(thread);
}

static nvgen_fn route_portable(const struct nvgen_parts *given, uintptr_t position, bool pushes)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (!thread)
        return nvgen_real(given);
    struct nvgen_parts parts = *given;
    struct nvgen_route route = nvgen_route(&parts);
    if (pushes)
        nvgen_push_slowly(thread, route.range ? route.range : &nvgen_no_range, position);
    nvgen_runtime_leave(thread);
    return route.real;
}

nvgen_fn nvgen_enter_portable(const struct nvgen_parts *parts, void *position)
{
    return route_portable(parts, (uintptr_t)position, true);
}

nvgen_fn nvgen_bind_portable(const struct nvgen_parts *parts, void *position)
{
    return route_portable(parts, (uintptr_t)position, false);
}

/* Asking the unwinder for the frame's position would tie the runtime to one unwinder. Every wrapper
 * has a frame, and inner ones unwind first, so the top one is meant. */
int nvgen_personality(int version, int actions)
{
    (void)version;
    const struct nvgen_thread *thread = nvgen_thread();
    if (!(actions & _UA_CLEANUP_PHASE) || thread->busy || !thread->top->position)
        return _URC_CONTINUE_UNWIND;
    const struct nvgen_frame *frame = thread->top;
    while (frame->position & BY_SCOPE) /* C without -fexceptions does not end these */
        frame--;
    if (frame->position != ROOT_POSITION)
        leave_slowly(frame->position, false);
    return _URC_CONTINUE_UNWIND;
}
