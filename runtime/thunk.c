/* The C half of the thunk in arch/, which forwards a call without knowing its signature.
 *
 * Every first call comes here, and every traced call that no typed wrapper can forward. To get
 * control back, the thunk moves the return address and one callee-saved register to a
 * nvgen_return, points that register at it, and calls the real function on the untouched stack. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "bind.h"
#include "thread.h"

#include <errno.h>

/* A forwarding adjustor is a few instructions, and some more per argument when not optimized. */
enum { ADJUSTOR_BYTES = 256 };

struct nvgen_return {
    void *address, *saved_register; /* the assembly knows these two */
    uintptr_t stack;                /* the caller's stack pointer; 0 while unused */
    struct nvgen_return *next;
};

struct jump {
    nvgen_fn target;
    struct nvgen_return *way_back; /* null: leave the stack as it is and do not come back */
};

struct call {
    uintptr_t stack;
    const void *caller;
    uintptr_t first_argument;
    bool tail; /* a function under the thunk jumped here, so the way back is set up already */
};

extern const char nvgen_thunk_return[] __attribute__((visibility("hidden")));
extern const char nvgen_thunk_wide_return[] __attribute__((visibility("hidden")));

struct jump nvgen_thunk_enter(const int32_t *record, uintptr_t stack, const void *caller,
                              uintptr_t first_argument);
void nvgen_thunk_leave(struct nvgen_return *way_back);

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

/* Whether the innermost range is this very call, come in through another of its symbols. */
static bool continues(const struct nvgen_frame *outer, const struct nvgen_range *range, int role,
                      const struct call *call)
{
    if (outer->range != range || !outer->subject)
        return false;
    if (role == NVGEN_ROLE_STRUCTOR && outer->subject == call->first_argument)
        return true;
    return outer->adjustor &&
           (call->tail || (uintptr_t)call->caller - outer->subject < ADJUSTOR_BYTES);
}

static struct jump trace(struct nvgen_route route, int role, const struct call *call)
{
    struct jump jump = {route.real, NULL};
    struct nvgen_thread *thread = nvgen_thread();
    if (!thread)
        return jump;
    const struct nvgen_range *range = route.range;
    uintptr_t position = position_of(call->stack);
    nvgen_thread_drop_abandoned(thread, position - call->tail);
    if (range->kind == NVGEN_KIND_MARK) {
        TOOL(nvtxDomainMarkEx)(range->domain, &range->attributes);
        return jump;
    }
    if (!continues(thread->top, range, role, call)) {
        if (!call->tail && !(jump.way_back = take_way_back(thread, call->stack)))
            return jump;
        if (!nvgen_thread_open(thread, range, position))
            return jump;
    }
    thread->top->adjustor = role == NVGEN_ROLE_ADJUSTOR;
    thread->top->subject = role == NVGEN_ROLE_ADJUSTOR   ? (uintptr_t)route.real
                           : role == NVGEN_ROLE_STRUCTOR ? call->first_argument
                                                         : 0;
    return jump;
}

struct jump nvgen_thunk_enter(const int32_t *record, uintptr_t stack, const void *caller,
                              uintptr_t first_argument)
{
    const struct nvgen_parts parts = {
        (struct nvgen_site *)part(record),
        (const struct nvgen_about *)part(record + 1),
        (struct nvgen_library *)part(record + 2),
        record[3] ? (nvgen_fn)part(record + 3) : NULL,
        (nvgen_fn *)part(record + 4),
        (nvgen_fn)part(record + 5),
    };
    struct call call = {stack, caller, first_argument,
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
        if (route.range && !route.typed)
            jump = trace(route, parts.about->role, &call);
        else
            jump.target = route.range ? parts.traced : route.real;
    }
    errno = saved;
    nvgen_busy_end();
    return jump;
}

void nvgen_thunk_leave(struct nvgen_return *way_back)
{
    uintptr_t stack = LOAD(way_back->stack);
    STORE(way_back->stack, 0);
    nvgen_leave((void *)position_of(stack));
}

#endif
