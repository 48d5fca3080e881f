/* The C half of the thunk, which forwards a call without knowing its signature.
 *
 * Every first call comes here, and every traced call that no typed wrapper can forward. To get
 * control back, the thunk moves the return address and one callee-saved register to a return
 * record, points that register at it, and calls the real function on the untouched stack. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "core/table.h"
#include "entry/bind.h"
#include "entry/thunk_expressions.h"

/* A forwarding adjustor is a few instructions, and some more per argument when not optimized. */
enum { ADJUSTOR_BYTES = 256 };

/* How to know a call when it goes on through another of its function's symbols. The frame's `place`
 * points to it. */
struct subject {
    const void *function;
    uintptr_t address; /* of the object being built or destroyed, or of the adjustor's code */
    bool is_adjustor;
    intptr_t adjustment; /* of `this`; 0 if only the object's table knows it */
    uintptr_t arguments[2];
};

/* A thread keeps these by position, and never takes one for another while it is in use: its call
 * may be on a suspended fiber, or go on in another thread. One that a longjmp or an exception left
 * is known to be dead when another call is made from the same position. */
struct return_record {
    struct nvgen_entry entry;
    const void *address, *saved_register; /* the assembly knows these two */
    enum { UNUSED, ONE_FRAME, ANY } use;
    struct nvgen_replays replays;
    struct subject subject;
};

struct returns {
    struct nvgen_table table;
    struct nvgen_entry *spare;
    size_t sweep_at; /* the count at which to look for unused ones */
};

struct jump {
    nvgen_fn target;
    struct return_record *record; /* null: leave the stack as it is and do not come back */
};

struct call {
    const uintptr_t *stack;
    const void *caller;
    const struct nvgen_registers *arguments;
    bool tail; /* a function under the thunk jumped here, so its return is set up already */
};

extern const char nvgen_thunk_return[] __attribute__((visibility("hidden")));
extern const char nvgen_thunk_wide_return[] __attribute__((visibility("hidden")));

struct jump nvgen_thunk_enter(const int32_t *offsets, const uintptr_t *stack,
                              struct nvgen_registers *arguments);
void nvgen_thunk_leave(struct return_record *record, const struct nvgen_registers *result);

static unsigned returns_key;

__attribute__((cold)) static void sweep(struct returns *returns)
{
    struct nvgen_buckets *buckets = returns->table.buckets;
    for (size_t i = 0; buckets && i <= buckets->mask; i++)
        for (struct nvgen_entry *entry = buckets->heads[i], *next; entry; entry = next) {
            next = entry->next;
            if (LOAD(((struct return_record *)entry)->use) == UNUSED) {
                nvgen_table_remove(&returns->table, entry);
                STORE(entry->next, returns->spare);
                STORE(returns->spare, entry);
            }
        }
    size_t count = returns->table.count, size = buckets ? buckets->mask : 0;
    returns->sweep_at = 2 * count + size / 8 + 256;
}

static struct return_record *return_record_at(struct nvgen_thread *thread, uintptr_t position)
{
    struct returns *returns = nvgen_state(thread, &returns_key, sizeof *returns);
    struct nvgen_entry *entry = returns ? nvgen_table_find(&returns->table, position) : NULL;
    if (entry || !returns)
        return (struct return_record *)entry;
    if (returns->table.count >= returns->sweep_at)
        sweep(returns);
    struct nvgen_arena *arena = &thread->storage->arena;
    entry = returns->spare ? returns->spare : nvgen_allocate(arena, sizeof(struct return_record));
    if (!entry)
        return NULL;
    STORE(returns->spare, entry->next);
    entry->key = position;
    return nvgen_table_add(&returns->table, entry, arena) ? (struct return_record *)entry : NULL;
}

static inline struct subject *subject_of(const struct nvgen_frame *frame)
{
    return frame->position & BY_THUNK ? (struct subject *)frame->place : NULL;
}

/* Only `this` has changed. It is the second argument where the first is the address for the result.
 */
static bool has_same_arguments(const struct subject *outer, const struct call *call)
{
    uintptr_t first = call->arguments->general[0] - outer->arguments[0];
    uintptr_t second = call->arguments->general[1] - outer->arguments[1];
    return !(first && second) &&
           (!outer->adjustment || first + second == (uintptr_t)outer->adjustment);
}

/* An adjustor names the function that it calls, where a copy of a recursive body makes a virtual
 * call. */
static bool is_call_by_name(const unsigned char *after)
{
#ifdef __x86_64__
    return after[-5] == 0xe8 || (after[-6] == 0xff && after[-5] == 0x15);
#else
    return (void)after, true; /* without a PLT the two look alike */
#endif
}

/* What a function's symbols have in common, even where only its span is on. */
static const void *function_of(const struct nvgen_parts *parts)
{
    return LOAD(parts->site->wanted) & WANTS_RANGE ? (const void *)LOAD(parts->site->range)
                                                   : parts->extras;
}

/* Whether the innermost range is this very call, come in through another of its symbols. An
 * adjustor need not come back here: it may jump past the wrapper, or hold a copy of the function.
 */
static bool continues(const struct subject *outer, const struct nvgen_parts *parts,
                      const struct call *call)
{
    int role = parts->about->role;
    if (!outer || outer->function != function_of(parts))
        return false;
    if (!outer->is_adjustor)
        return role == NVGEN_ROLE_STRUCTOR && outer->address == call->arguments->general[0];
    return role == NVGEN_ROLE_PLAIN && has_same_arguments(outer, call) &&
           (call->tail || ((uintptr_t)call->caller - outer->address < ADJUSTOR_BYTES &&
                           is_call_by_name(call->caller)));
}

/* False if the function has none. */
static bool note_subject(struct subject *subject, const struct nvgen_parts *parts, nvgen_fn real,
                         const struct call *call)
{
    uintptr_t object = call->arguments->general[0];
    const struct nvgen_about *about = parts->about;
    if (about->role == NVGEN_ROLE_PLAIN)
        return false;
    subject->function = function_of(parts);
    subject->is_adjustor = about->role == NVGEN_ROLE_ADJUSTOR;
    if (about->role == NVGEN_ROLE_STRUCTOR) {
        subject->address = object;
    } else if (about->role == NVGEN_ROLE_DESTRUCTOR_ADJUSTOR) {
        subject->address = object + (uintptr_t)nvgen_adjustment(about, (const char *)object);
    } else if (subject->is_adjustor) {
        subject->address = (uintptr_t)real;
        subject->adjustment = nvgen_adjustment(about, NULL);
        subject->arguments[0] = object;
        subject->arguments[1] = call->arguments->general[1];
    }
    return true;
}

static struct jump trace(struct nvgen_thread *thread, struct nvgen_route route,
                         const struct nvgen_parts *parts, const struct call *call)
{
    struct jump jump = {route.real, NULL};
    const struct nvgen_range *range = route.range;
    bool replays = parts->extras && parts->extras->replay && (route.state & DESCRIBED);
    if (!range && !replays)
        return jump;
    uintptr_t position = (uintptr_t)call->stack + BY_THUNK;
    nvgen_pop_abandoned(thread, position - call->tail);
    struct subject *outer = subject_of(thread->top);
    if (continues(outer, parts, call)) {
        thread->top->place = note_subject(outer, parts, route.real, call) ? outer : NULL;
        return jump;
    }
    /* A mark needs no frame, unless it must keep the function's other symbols from making theirs.
     */
    if (!replays && range->kind == NVGEN_KIND_MARK && parts->about->role == NVGEN_ROLE_PLAIN) {
        range->begin(range->domain, &range->event);
        return jump;
    }

    struct return_record *record = return_record_at(thread, position);
    if (!record)
        return jump;
    /* After a move to this thread, the call that jumped here has its record with another. */
    if (!call->tail || LOAD(record->use) == UNUSED) {
        jump.record = record;
        nvgen_replay_after(thread, &record->replays, NULL);
    }
    STORE(record->use, ANY);
    struct nvgen_call plain, *opening = &plain;
    nvgen_call_start(&plain, thread, range, NULL, position);
    if (replays)
        opening = nvgen_replay_before(thread, &record->replays, parts, route.real, call->arguments,
                                      call->stack, &plain);
    nvgen_call_open(opening);
    if (opening->opened == CALL_PUSHED)
        thread->top->place =
            note_subject(&record->subject, parts, route.real, call) ? &record->subject : NULL;
    if (opening->opened == CALL_PUSHED && !call->tail && !thread->top->place &&
        !nvgen_call_pending(opening))
        STORE(record->use,
              ONE_FRAME); /* its saved call waits in vain, until the record's next use */
    return jump;
}

__attribute__((noinline)) static struct jump
enter_slowly(const int32_t *offsets, const uintptr_t *stack, struct nvgen_registers *arguments)
{
    struct nvgen_parts parts;
    nvgen_parts_read(&parts, offsets);
    const void *caller = nvgen_caller(arguments, stack);
    struct call call = {stack, caller, arguments,
                        caller == nvgen_thunk_return || caller == nvgen_thunk_wide_return};
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return (struct jump){nvgen_real(&parts, caller), NULL};

    struct jump jump = {0};
    if (parts.about->role == NVGEN_ROLE_LOADER) {
        nvgen_before_loader(&parts, caller, arguments->general);
        jump.target = nvgen_real(&parts, caller);
    } else {
        struct nvgen_route route = nvgen_route(thread, &parts, caller);
        if ((route.state & (ON | TYPED)) == ON)
            jump = trace(thread, route, &parts, &call);
        else if (route.state & ON)
            jump.target = nvgen_hand_over(thread, &parts, route.real, (uintptr_t)stack);
        else
            jump.target = route.real;
    }
    nvgen_runtime_leave(thread);
    return jump;
}

struct jump nvgen_thunk_enter(const int32_t *offsets, const uintptr_t *stack,
                              struct nvgen_registers *arguments)
{
    const struct nvgen_site *site = nvgen_site_of(offsets);
    uintptr_t position = (uintptr_t)stack + BY_THUNK;
    struct nvgen_thread *thread =
        LIKELY(LOAD(site->state) & THUNK_ONLY) ? nvgen_runtime_try_push(position) : NULL;
    if (UNLIKELY(!thread))
        return enter_slowly(offsets, stack, arguments);
    struct nvgen_frame *top = thread->top;
    const struct returns *returns = nvgen_state_if_any(thread, &returns_key);
    struct return_record *record =
        LIKELY(returns) ? (struct return_record *)nvgen_table_find(&returns->table, position)
                        : NULL;
    if (UNLIKELY(!record || LOAD(record->use) != UNUSED || subject_of(top))) {
        nvgen_runtime_give_up(thread);
        return enter_slowly(offsets, stack, arguments);
    }
    const struct nvgen_range *range = LOAD(site->range);
    record->use = ONE_FRAME;
    top[1].place = NULL;
    nvgen_push(thread, range, &range->event, position);
    nvgen_runtime_leave(thread);
    return (struct jump){LOAD(site->nvgen_real), record};
}

__attribute__((noinline)) static void leave_slowly(struct return_record *record,
                                                   const struct nvgen_registers *result)
{
    uintptr_t position = record->entry.key;
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    if (thread)
        nvgen_pop_call(thread, position);
    if (record->replays.waiting)
        nvgen_replay_after(thread, &record->replays, thread ? result : NULL);
    STORE(record->use, UNUSED);
    if (thread)
        nvgen_runtime_leave(thread);
}

void nvgen_thunk_leave(struct return_record *record, const struct nvgen_registers *result)
{
    struct nvgen_thread *thread =
        LIKELY(record->use == ONE_FRAME) ? nvgen_runtime_try_pop(record->entry.key) : NULL;
    if (UNLIKELY(!thread))
        return leave_slowly(record, result);
    STORE(record->use, UNUSED);
    nvgen_pop(thread);
    nvgen_runtime_leave(thread);
}

#endif
