/* Symbols that programs built with the first release call, as adapters to today's ways in. */
#include "core/expressions.h"
#include "core/table.h"
#include "entry/guard.h"

NVGEN_PUBLIC nvgen_word nvgen_request_from(const struct nvgen_request *request, void *stack,
                                           void *place);
NVGEN_PUBLIC nvgen_word nvgen_request_here(const struct nvgen_request *request);
nvgen_entry_fn nvgen_released_request, nvgen_released_guard_enter, nvgen_released_guard_leave;

void nvgen_enter(struct nvgen_site *site, void *position)
{
    nvgen_wrapper_push(position, LOAD(site->range));
}

/* Those guards leave their call's state to the runtime. One at a time is being evaluated, and those
 * with spans wait for their bodies by the frame that their token names. */
struct guards {
    struct nvgen_guard_call current;
    struct nvgen_table waiting;
};

struct waiting {
    struct nvgen_entry entry;
    struct nvgen_guard_call call;
};

static unsigned key;

static struct waiting *waiting_for(const struct guards *guards, uint64_t token)
{
    return guards ? (struct waiting *)nvgen_table_find(&guards->waiting, token % TOKEN_USE) : NULL;
}

/* Once a step has made the thread busy. */
static nvgen_word make_current(const struct nvgen_guard_call *call, nvgen_word answer)
{
    struct nvgen_thread *thread = nvgen_thread();
    struct guards *guards = answer ? nvgen_state(thread, &key, sizeof *guards) : NULL;
    if (guards) {
        guards->current = *call;
        nvgen_restore_errno(thread);
    } else if (answer) {
        nvgen_runtime_leave(thread);
    }
    return guards ? answer : 0;
}

static uint64_t resume(struct nvgen_thread *thread, struct guards *guards)
{
    struct nvgen_guard_call *call = &guards->current;
    if (!call->nvgen_call.opened)
        nvgen_guard_open(call, NULL);
    uint64_t token = call->nvgen_token;
    if (token && nvgen_call_pending(&call->nvgen_call)) {
        struct waiting *waiting = waiting_for(guards, token);
        if (!waiting && (waiting = nvgen_allocate(&thread->storage->arena, sizeof *waiting))) {
            waiting->entry.key = token % TOKEN_USE;
            nvgen_table_add(&guards->waiting, &waiting->entry, &thread->storage->arena);
        }
        if (waiting)
            waiting->call = *call;
    }
    nvgen_runtime_leave(thread);
    return token;
}

static nvgen_word guard_step(const struct nvgen_request *request, void *stack, void *place)
{
    struct nvgen_thread *thread = nvgen_thread();
    struct guards *guards = nvgen_state_if_any(thread, &key);
    nvgen_cell cell = 0;
    struct nvgen_guard_call call = {
        .nvgen_token = request->id, .nvgen_number = (nvgen_cell)&cell, .nvgen_place = place};
    switch (request->what) {
    case NVGEN_ASK_BEFORE:
        return nvgen_guard_before(&call, request->lib, stack)
                   ? make_current(&call, nvgen_guard_parts_on(&call.nvgen_call))
                   : 0;
    case NVGEN_ASK_DESCRIBE:
        nvgen_guard_open(&guards->current, (const struct nvgen_value *)request->lib);
        return 0;
    case NVGEN_ASK_RESUME:
        return resume(thread, guards);
    case NVGEN_ASK_AFTER: {
        const struct waiting *waiting = waiting_for(guards, request->id);
        if (waiting && waiting->call.nvgen_token == request->id)
            call = waiting->call;
        call.nvgen_step = NVGEN_ASK_AFTER;
        call.nvgen_number = request->lib != NULL;
        return make_current(&call, nvgen_guard_step(&call, NULL, stack));
    }
    default:
        guards->current.nvgen_step = (int)request->what;
        guards->current.nvgen_number = request->id;
        return nvgen_guard_step(&guards->current, request->lib, stack);
    }
}

nvgen_word nvgen_request_from(const struct nvgen_request *request, void *stack, void *place)
{
    if (request->what >= NVGEN_ASK_BEFORE)
        return guard_step(request, stack, place);
    if (request->what != NVGEN_ASK_POP)
        return nvgen_answer_request((void *)request, place, stack);
    nvgen_guard_leave_from(request->id, stack);
    return 0;
}

__attribute__((noinline)) nvgen_word nvgen_request_here(const struct nvgen_request *request)
{
    return nvgen_request_from(request, __builtin_dwarf_cfa(), __builtin_return_address(0));
}

/* For the assembly, which gives the address of the return address and the words that were pushed
 * before it, and the caller's stack pointer. */
nvgen_word nvgen_released_request(void *pushed, const void *stack, void *own_stack)
{
    (void)own_stack;
    void **words = pushed;
    return nvgen_request_from((const struct nvgen_request *)(words + 1), (void *)stack, words[0]);
}

nvgen_word nvgen_released_guard_enter(void *pushed, const void *stack, void *own_stack)
{
    (void)own_stack;
    void **words = pushed;
    return nvgen_guard_enter_from(words[1], (void *)stack, words[0]);
}

nvgen_word nvgen_released_guard_leave(void *pushed, const void *stack, void *own_stack)
{
    (void)own_stack;
    nvgen_guard_leave_from(((const uintptr_t *)pushed)[1], (void *)stack);
    return 0;
}
