/* How a typed wrapper enters the steps of nvgen_call.h, before the real function and after it. */
#include "core/expressions.h"
#include "entry/bind.h"
#include "nvgen_wrap_call.h"

__attribute__((noinline)) static int before_slowly(struct nvgen_call *call,
                                                   const struct nvgen_site *site,
                                                   struct nvgen_extras *extras, uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (thread) {
        nvgen_pop_abandoned(thread, position);
        nvgen_restore_errno(thread);
        nvgen_site_start_call(call, thread, site, extras, position);
    }
    call->thread = thread;
    return thread != NULL;
}

int nvgen_before(struct nvgen_call *call, struct nvgen_site *site, struct nvgen_extras *extras,
                 void *place)
{
    uintptr_t position = (uintptr_t)place;
    struct nvgen_thread *thread = nvgen_runtime_try_push(position);
    if (UNLIKELY(!thread))
        return before_slowly(call, site, extras, position);
    nvgen_site_start_call(call, thread, site, extras, position);
    return true;
}

/* A fiber may have moved to another thread meanwhile. */
int nvgen_after(struct nvgen_call *call)
{
    if (UNLIKELY(!call->thread))
        return false;
    nvgen_leave(call->position);
    if (!nvgen_call_pending(call) ||
        !(call->thread = nvgen_runtime_enter((uintptr_t)call->position)))
        return false;
    nvgen_expressions_begin(call->thread, &call->extras->span);
    return true;
}
