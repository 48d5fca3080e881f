/* The C half of the thunk in arch/, which forwards a call without knowing its signature.
 *
 * Every first call comes here, and every traced call that no typed wrapper can forward. To get
 * control back, the thunk moves the return address and one callee-saved register to a
 * nvgen_return, points that register at it, and calls the real function on the untouched stack. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "bind.h"
#include "replay.h"

#include <errno.h>

/* A forwarding adjustor is a few instructions, and some more per argument when not optimized. */
enum { ADJUSTOR_BYTES = 256 };

struct nvgen_return {
    void *address, *saved_register; /* the assembly knows these two */
    uintptr_t stack;                /* the caller's stack pointer; 0 while unused */
    struct nvgen_return *next;
    struct nvgen_replays replays;
};

struct jump {
    nvgen_fn target;
    struct nvgen_return *way_back; /* null: leave the stack as it is and do not come back */
};

struct call {
    uintptr_t stack;
    const void *caller;
    struct nvgen_registers arguments;
    bool tail; /* a function under the thunk jumped here, so the way back is set up already */
};

extern const char nvgen_thunk_return[] __attribute__((visibility("hidden")));
extern const char nvgen_thunk_wide_return[] __attribute__((visibility("hidden")));

struct jump nvgen_thunk_enter(const int32_t *record, uintptr_t stack, const void *caller,
                              uintptr_t *general, nvgen_vector *vectors);
void nvgen_thunk_leave(struct nvgen_return *way_back, uintptr_t *general, nvgen_vector *vectors);

static uintptr_t part(const int32_t *offset)
{
    return (uintptr_t)offset + (uintptr_t)(intptr_t)*offset;
}

/* Just above a typed wrapper that the real function may jump to. */
static uintptr_t position_of(uintptr_t stack)
{
    return stack + 1;
}

/* One that a longjmp or an exception left is known to be dead only when another call is made from
 * the same place on the stack: until then it may belong to a suspended coroutine. */
static struct nvgen_return *take_way_back(struct nvgen_thread *thread, uintptr_t stack)
{
    struct nvgen_return **bucket = &thread->returns[(stack >> 4) % RETURN_BUCKETS];
    struct nvgen_return *found = NULL;
    for (struct nvgen_return *way = *bucket; way; way = way->next) {
        uintptr_t owner = LOAD(way->stack);
        if (owner == stack || (!owner && !found))
            found = way;
    }
    if (!found) {
        found = nvgen_allocate(&thread->arena, sizeof *found);
        if (!found)
            return NULL;
        found->next = *bucket;
        *bucket = found;
    }
    STORE(found->stack, stack);
    return found;
}

/* Only `this` has changed. It is the second argument where the first is the address for the result.
 */
static bool has_same_arguments(const struct nvgen_frame *outer, const struct call *call)
{
    uintptr_t first = call->arguments.general[0] - outer->arguments[0];
    uintptr_t second = call->arguments.general[1] - outer->arguments[1];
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
static bool continues(const struct nvgen_frame *outer, const struct nvgen_parts *parts,
                      const struct call *call)
{
    int role = parts->about->role;
    if (!outer->subject || outer->function != function_of(parts))
        return false;
    if (!outer->is_adjustor)
        return role == NVGEN_ROLE_STRUCTOR && outer->subject == call->arguments.general[0];
    return role == NVGEN_ROLE_PLAIN && has_same_arguments(outer, call) &&
           (call->tail || ((uintptr_t)call->caller - outer->subject < ADJUSTOR_BYTES &&
                           is_call_by_name(call->caller)));
}

static void note_subject(struct nvgen_frame *frame, const struct nvgen_parts *parts, nvgen_fn real,
                         const struct call *call)
{
    uintptr_t object = call->arguments.general[0];
    const struct nvgen_about *about = parts->about;
    frame->function = function_of(parts);
    frame->is_adjustor = about->role == NVGEN_ROLE_ADJUSTOR;
    frame->subject = 0;
    if (about->role == NVGEN_ROLE_STRUCTOR) {
        frame->subject = object;
    } else if (about->role == NVGEN_ROLE_DESTRUCTOR_ADJUSTOR) {
        frame->subject = object + (uintptr_t)nvgen_adjustment(about, (const char *)object);
    } else if (frame->is_adjustor) {
        frame->subject = (uintptr_t)real;
        frame->adjustment = nvgen_adjustment(about, NULL);
        frame->arguments[0] = object;
        frame->arguments[1] = call->arguments.general[1];
    }
}

static struct jump trace(struct nvgen_route route, const struct nvgen_parts *parts,
                         const struct call *call)
{
    struct jump jump = {route.real, NULL};
    struct nvgen_thread *thread = nvgen_thread();
    const struct nvgen_about *about = parts->about;
    const struct nvgen_range *range = route.range;
    bool replays = parts->extras && parts->extras->replay && route.described;
    if (!thread || !(range || replays))
        return jump;
    uintptr_t position = position_of(call->stack);
    nvgen_thread_drop_abandoned(thread, position - call->tail);
    if (continues(thread->top, parts, call)) {
        note_subject(thread->top, parts, route.real, call);
        return jump;
    }
    /* A mark needs no frame, unless it must keep the function's other symbols from making theirs.
     */
    if (!replays && range->kind == NVGEN_KIND_MARK && about->role == NVGEN_ROLE_PLAIN) {
        TOOL(nvtxDomainMarkEx)(range->domain, &range->attributes);
        return jump;
    }

    struct nvgen_return *way_back = take_way_back(thread, call->stack);
    if (!way_back)
        return jump;
    if (!call->tail) {
        jump.way_back = way_back;
        nvgen_replay_after(&way_back->replays, NULL);
    }
    const struct nvgen_frame *outer = thread->top;
    if (replays)
        nvgen_replay_before(&way_back->replays, parts, call->arguments,
                            (const uintptr_t *)call->stack, position);
    else
        nvgen_thread_open(thread, range, position);
    if (thread->top != outer)
        note_subject(thread->top, parts, route.real, call);
    return jump;
}

struct jump nvgen_thunk_enter(const int32_t *record, uintptr_t stack, const void *caller,
                              uintptr_t *general, nvgen_vector *vectors)
{
    const struct nvgen_parts parts = {
        (struct nvgen_site *)part(record),
        (const struct nvgen_about *)part(record + 1),
        (struct nvgen_library *)part(record + 2),
        record[3] ? (nvgen_fn)part(record + 3) : NULL,
        (nvgen_fn *)part(record + 4),
        (nvgen_fn)part(record + 5),
        record[6] ? (struct nvgen_extras *)part(record + 6) : NULL,
    };
    struct call call = {stack,
                        caller,
                        {general, vectors},
                        caller == nvgen_thunk_return || caller == nvgen_thunk_wide_return};
    if (!nvgen_busy_begin(stack))
        return (struct jump){nvgen_real(&parts, caller), NULL};

    int saved = errno;
    struct jump jump = {0};
    if (parts.about->role == NVGEN_ROLE_LOADER) {
        nvgen_objects_change();
        jump.target = nvgen_real(&parts, caller);
    } else {
        struct nvgen_route route = nvgen_route(&parts, caller);
        if (route.traced && !route.typed)
            jump = trace(route, &parts, &call);
        else
            jump.target = route.traced ? parts.traced : route.real;
    }
    errno = saved;
    nvgen_busy_end();
    return jump;
}

void nvgen_thunk_leave(struct nvgen_return *way_back, uintptr_t *general, nvgen_vector *vectors)
{
    uintptr_t stack = LOAD(way_back->stack);
    nvgen_leave((void *)position_of(stack));
    if (way_back->replays.waiting && nvgen_busy_begin(stack)) {
        int saved = errno;
        nvgen_replay_after(&way_back->replays, &(struct nvgen_registers){general, vectors});
        errno = saved;
        nvgen_busy_end();
    }
    STORE(way_back->stack, 0);
}

#endif
