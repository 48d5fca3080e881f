/* How a guard enters the steps of nvgen_call.h, before its body and after it. */
#include "core/counting.h"
#include "core/exiting.h"
#include "core/expressions.h"
#include "core/lock.h"
#include "core/scope.h"
#include "entry/guard.h"

/* A guard that is inlined into an expression has the same stack pointer, and must find the thread
 * busy. */
enum { ABOVE_INLINED = 256 };

struct wanted_extras {
    struct nvgen_site_record *record;
    const char *site;
};

__attribute__((cold)) static void add_extras(void *data)
{
    const struct wanted_extras *wanted = data;
    if (!wanted->record->own)
        STORE(wanted->record->own, nvgen_guard_extras(wanted->site));
}

/* Null if it is off. Otherwise its `own` holds the extras. */
static struct nvgen_site_record *record_of(const struct nvgen_call *call)
{
    struct nvgen_site_record *record = nvgen_guard_record(call->nvgen_cell, call->nvgen_site);
    if (record && !LOAD(record->own))
        nvgen_with_lock(add_extras, &(struct wanted_extras){record, call->nvgen_site});
    return record && LOAD(record->own) ? record : NULL;
}

__attribute__((noinline)) static nvgen_word before_slowly(struct nvgen_call *call, void *stack)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return false;
    struct nvgen_site_record *record = record_of(call);
    if (!record && !((call->nvgen_has & NVGEN_HAS_END) && LOAD(nvgen_ids_in_use))) {
        nvgen_runtime_leave(thread);
        return false;
    }
    call->extras = record ? LOAD(record->own) : NULL;
    call->was_exiting = (call->nvgen_has & NVGEN_HAS_SPANS) && nvgen_thread_is_exiting();
    nvgen_call_start(call, thread, record ? LOAD(record->on) : NULL, record ? record->span : NULL,
                     nvgen_scope_settle(thread, stack, call->place));
    nvgen_expressions_begin(thread, call->extras);
    thread->busy = (uintptr_t)stack + ABOVE_INLINED;
    nvgen_restore_errno(thread);
    return true;
}

/* The fast path is for a guard with no spans. It does not look at the level, which the guard
 * has done unless it ends spans. */
nvgen_word nvgen_guard_before(void *state, const void *place, void *stack)
{
    struct nvgen_call *call = state;
    nvgen_cell cell = LOAD(*(nvgen_cell *)call->nvgen_cell);
    const struct nvgen_site_record *record = (const struct nvgen_site_record *)cell;
    uintptr_t position = nvgen_scope_position(stack);
    call->place = place;
    if (cell > NVGEN_CELL_OFF && !call->nvgen_has && nvgen_count_call(&record->range, position))
        return false;
    struct nvgen_thread *thread =
        LIKELY(cell > NVGEN_CELL_OFF && !(call->nvgen_has & NVGEN_HAS_SPANS) &&
               (call->extras = LOAD(record->own)))
            ? nvgen_runtime_try((uintptr_t)stack + ABOVE_INLINED)
            : NULL;
    if (thread && UNLIKELY(nvgen_scope_abandoned(thread, position, place)))
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return before_slowly(call, stack);
    nvgen_call_start(call, thread, record->on, NULL, position);
    nvgen_expressions_begin(thread, call->extras);
    return true;
}

/* A guard's cleanup runs however its body is left. Only a return begins and ends spans, as in a
 * wrapper. */
nvgen_word nvgen_guard_after(void *state, const void *thrown, void *stack)
{
    struct nvgen_call *call = state;
    struct nvgen_thread *thread = call->thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return false;
    nvgen_pop_scope(thread, call->nvgen_token);
    if (thrown == call || !nvgen_call_pending(call) ||
        (!call->was_exiting && nvgen_thread_is_exiting())) {
        call->nvgen_when = false;
        nvgen_finish(call);
        return false;
    }
    nvgen_expressions_begin(thread, call->nvgen_site);
    thread->busy = (uintptr_t)stack + ABOVE_INLINED;
    nvgen_restore_errno(thread);
    return true;
}
