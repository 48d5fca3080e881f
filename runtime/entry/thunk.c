/* The C half of the thunk, which forwards a call without knowing its signature.
 *
 * Every first call comes here, and every traced call that no typed wrapper can forward. To get
 * control back, the thunk has a return stub call the real function on the untouched stack;
 * thunk_returns.h describes those. A function under the thunk may jump to another that is wrapped.
 * Such a tail call already returns through a stub, which then ends the ranges of both. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/bind.h"
#include "entry/thunk_records.h"
#include "entry/thunk_returns.h"
#include "entry/thunk_subjects.h"
#include "loader/stubs.h"

#ifdef __x86_64__
_Static_assert(offsetof(struct nvgen_site, state) == SITE_STATE_AT &&
                   offsetof(struct nvgen_thread, passes) == THREAD_PASSES_AT &&
                   offsetof(struct nvgen_pass, counted) == PASS_COUNTED_AT &&
                   offsetof(struct nvgen_pass, last_counted) == PASS_LAST_COUNTED_AT &&
                   offsetof(struct nvgen_pass, node) == PASS_NODE_AT &&
                   offsetof(struct nvgen_pass, pulse) == PASS_PULSE_AT &&
                   offsetof(struct nvgen_pass, seen_pulse) == PASS_SEEN_PULSE_AT &&
                   offsetof(struct nvgen_thread, top) == THREAD_TOP_AT &&
                   offsetof(struct nvgen_thread, innermost) == THREAD_INNERMOST_AT,
               "the assembly counts calls");
#endif

/* Where the assembly goes on. With no stub it jumps to the target, and does not come back. */
struct jump {
    nvgen_fn target;
    uintptr_t stub; /* it may have REPLACES_STUB added, even to 0 */
};

/* `stack` is the caller's stack pointer, and `flags` are those of the key for a plain call. */
struct jump nvgen_thunk_enter(const int32_t *offsets, uintptr_t *stack,
                              struct nvgen_registers *arguments, uintptr_t flags);
void nvgen_thunk_leave(uintptr_t stack, const struct nvgen_registers *result, uintptr_t key);

static uintptr_t position_of(const struct nvgen_arrival *call)
{
    return (uintptr_t)call->stack + BY_THUNK;
}

/* For a tail call: puts the true return address back. Gives what tells the assembly of that. */
static uintptr_t give_up_stub(const struct nvgen_arrival *call)
{
#ifdef __x86_64__
    call->stack[-1] = (uintptr_t)call->caller;
#else
    call->arguments->link = call->caller;
#endif
    return REPLACES_STUB;
}

/* Opens the range of a call that has expressions. If some come after the call, it must return
 * through a stub with its record's ticket, which goes into `jump`. */
static bool open_with_replays(struct nvgen_call *plain, const struct nvgen_parts *parts,
                              const struct nvgen_arrival *call, struct jump *jump)
{
    struct nvgen_thread *thread = plain->thread;
    if (!parts->extras->span && !parts->extras->ends_spans)
        return nvgen_replay_once(thread, parts, call->arguments, call->stack, position_of(call));
    struct nvgen_record *shared = nvgen_record_of(position_of(call), call->tail_key);
    struct nvgen_record *record = shared ? shared : nvgen_record_take(thread, position_of(call));
    struct nvgen_call *opening = record ? nvgen_replay_before(thread, &record->replays, parts,
                                                              call->arguments, call->stack, plain)
                                        : plain;
    nvgen_call_open(opening);
    bool pushed = opening->opened == CALL_PUSHED;
    if (shared || !record)
        return pushed;

    uintptr_t flags = call->wide | (call->tail_key & KEY_WIDE) | nvgen_record_ticket(record);
    const char *stub = nvgen_call_pending(opening) ? nvgen_return_stub(call->caller, flags) : NULL;
    if (stub)
        jump->stub = (uintptr_t)stub + (call->tail_key ? give_up_stub(call) : 0);
    else
        nvgen_record_finish(thread, record, NULL);
    return pushed;
}

static struct jump trace(struct nvgen_thread *thread, struct nvgen_route route,
                         const struct nvgen_parts *parts, const struct nvgen_arrival *call)
{
    struct jump jump = {route.real, 0};
    const struct nvgen_range *range = route.range;
    bool replays = parts->extras && parts->extras->replay && (route.state & DESCRIBED);
    if (!range && !replays)
        return jump;
    nvgen_pop_abandoned(thread, position_of(call) - (call->tail_key != 0));
    if (nvgen_subject_of(thread->top) && nvgen_subject_continues(thread, parts, route.real, call))
        return jump;
    if (parts->about->role == NVGEN_ROLE_STRUCTOR && nvgen_structor_is_counted(thread, parts, call))
        return jump;
    /* A mark needs no frame, unless it must keep the function's other symbols from making theirs.
     */
    if (!replays && range->kind == NVGEN_KIND_MARK && parts->about->role == NVGEN_ROLE_PLAIN) {
        range->begin(range->domain, &range->event);
        return jump;
    }
    if (!call->tail_key && !(jump.stub = (uintptr_t)nvgen_return_stub(call->caller, call->wide)))
        return jump;

    struct nvgen_call plain;
    nvgen_call_start(&plain, thread, range, NULL, position_of(call));
    if (!replays)
        nvgen_call_open(&plain);
    if (replays ? open_with_replays(&plain, parts, call, &jump) : plain.opened == CALL_PUSHED)
        nvgen_subject_note(thread, parts, route.real, call);
    return jump;
}

/* Ends the ranges of the call at that position, and of those that it jumped to. `thread` is null on
 * re-entry, and `result` if the call has not returned. */
static void end_call(struct nvgen_thread *thread, uintptr_t position, uintptr_t key,
                     const struct nvgen_registers *result)
{
    if (thread)
        nvgen_pop_call(thread, position, result);
    struct nvgen_record *record = nvgen_record_of(position, key);
    if (record)
        nvgen_record_finish(thread, record, thread ? result : NULL);
}

/* dlopen and its like act for the object that their return address is in. So no stub may stand
 * under them, not even that of a function that ends by jumping to one. */
static struct jump enter_loader(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                                const struct nvgen_arrival *call)
{
    if (call->tail_key)
        end_call(thread, position_of(call), call->tail_key, NULL);
    if (thread)
        nvgen_before_loader(thread, parts, call->arguments->general);
    return (struct jump){nvgen_real(parts), call->tail_key ? give_up_stub(call) : 0};
}

static struct jump enter_function(struct nvgen_thread *thread, struct nvgen_parts *parts,
                                  const struct nvgen_arrival *call)
{
    if (!thread)
        return (struct jump){nvgen_real(parts), 0};
    struct nvgen_route route = nvgen_route(parts);
    if ((route.state & (ON | TYPED)) == ON)
        return trace(thread, route, parts, call);
    if (route.state & ON)
        return (struct jump){nvgen_hand_over(thread, parts, route.real, (uintptr_t)call->stack), 0};
    return (struct jump){route.real, 0};
}

__attribute__((noinline)) static struct jump enter_slowly(const int32_t *offsets, uintptr_t *stack,
                                                          struct nvgen_registers *arguments,
                                                          uintptr_t flags)
{
    struct nvgen_parts parts;
    nvgen_parts_read(&parts, offsets);
    const void *returns_to = nvgen_caller(arguments, stack);
    uintptr_t tail_key = nvgen_return_key_at(returns_to);
    const void *caller = tail_key ? (const void *)(tail_key >> KEY_ADDRESS_SHIFT) : returns_to;
    struct nvgen_arrival call = {stack, caller, arguments, flags & KEY_WIDE, tail_key};
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    struct jump jump = parts.about->role == NVGEN_ROLE_LOADER
                           ? enter_loader(thread, &parts, &call)
                           : enter_function(thread, &parts, &call);
    if (thread)
        nvgen_runtime_leave(thread);
    return jump;
}

/* Redirects lie in the order of their first calls, which a loop over many functions repeats. For a
 * site that is in no redirect this only fetches a line that nobody wants. */
static inline void prefetch_later_site(const struct nvgen_site *site)
{
    enum { CALLS_AHEAD = 4 };
    __builtin_prefetch(
        (const void *)((uintptr_t)site + CALLS_AHEAD * sizeof(struct nvgen_redirect)));
}

/* A tail call takes the slow path because no key holds the address of a stub of this pool. */
struct jump nvgen_thunk_enter(const int32_t *offsets, uintptr_t *stack,
                              struct nvgen_registers *arguments, uintptr_t flags)
{
    const struct nvgen_site *site = nvgen_site_of(offsets);
    prefetch_later_site(site);
    uintptr_t position = (uintptr_t)stack + BY_THUNK;
    unsigned state = LOAD(site->state);
    if (UNLIKELY(state & COUNTED) && nvgen_count_call(LOAD(site->range), position))
        return (struct jump){LOAD(site->nvgen_real), 0};
    struct nvgen_thread *thread =
        LIKELY(state & THUNK_ONLY) ? nvgen_runtime_try_push(position) : NULL;
    if (UNLIKELY(!thread))
        return enter_slowly(offsets, stack, arguments, flags);
    struct nvgen_frame *top = thread->top;
    const char *stub = nvgen_return_stub_if_any(
        nvgen_return_key((uintptr_t)nvgen_caller(arguments, stack), flags));
    if (UNLIKELY(!stub || nvgen_subject_of(top))) {
        nvgen_runtime_give_up(thread);
        return enter_slowly(offsets, stack, arguments, flags);
    }
    const struct nvgen_range *range = LOAD(site->range);
    top[1].place = NULL;
    nvgen_push(thread, range, &range->event, position);
    nvgen_runtime_leave(thread);
    return (struct jump){LOAD(site->nvgen_real), (uintptr_t)stub};
}

__attribute__((noinline)) static void
leave_slowly(uintptr_t position, const struct nvgen_registers *result, uintptr_t key)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    end_call(thread, position, key, result);
    if (thread)
        nvgen_runtime_leave(thread);
}

void nvgen_thunk_leave(uintptr_t stack, const struct nvgen_registers *result, uintptr_t key)
{
    uintptr_t position = stack + BY_THUNK;
    struct nvgen_thread *thread =
        LIKELY(!(key & KEY_TICKETS)) ? nvgen_runtime_try_pop(position) : NULL;
    if (thread && UNLIKELY(thread->top[-1].position == position)) /* there was a tail call */
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return leave_slowly(position, result, key);
    nvgen_pop(thread);
    nvgen_runtime_leave(thread);
}

#endif
