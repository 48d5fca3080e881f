#include "core/stack.h"

#include "core/exiting.h"
#include "core/own_time.h"
#include "core/settings.h"

#include <string.h>

enum { FIRST_FRAMES = 64, INDEX_SHIFT = 1, NUMBER_SHIFT = 25 };
enum { MOST_FRAMES = 1 << (NUMBER_SHIFT - INDEX_SHIFT) };

struct stack {
    struct nvgen_frame *frames; /* the first is above every position */
    size_t capacity;
    size_t
        unordered; /* the first that stands above the one before it, as on a signal stack; or 0 */
    uint64_t number;
    struct stack *next;
};

bool nvgen_sees_jumps;
static unsigned key;
static struct stack *stacks;

static void begin_nothing(void *domain, const struct nvgen_event *event)
{
    (void)domain, (void)event;
}

void nvgen_end_nothing(void *domain)
{
    (void)domain;
}

const struct nvgen_range nvgen_no_range = {
    .begin = begin_nothing, .end = nvgen_end_nothing, .kind = NVGEN_KIND_MARK};
static const struct nvgen_range too_deep = {
    .begin = begin_nothing, .end = nvgen_end_nothing, .kind = NVGEN_KIND_MARK};

/* Null until the thread has pushed. */
static struct stack *stack_of(const struct nvgen_thread *thread)
{
    return thread->top->position ? nvgen_state_if_any(thread, &key) : NULL;
}

void nvgen_pop_through(struct nvgen_thread *thread, const struct nvgen_frame *frame)
{
    while (thread->top >= frame) {
        uint64_t token = LOAD(thread->top->token) & ~(uint64_t)TOKEN_ENDED_ELSEWHERE;
        STORE(thread->top->token, token + TOKEN_USE);
        nvgen_pop(thread);
    }
}

static void tell_unreturned(const struct nvgen_frame *frame, bool was_left)
{
    const struct nvgen_services *recorder = LOAD(nvgen_recorder);
    if (recorder && frame->range->kind == NVGEN_KIND_SCOPED)
        recorder->unreturned(frame->range->domain, frame->range->label, was_left);
}

/* An object may keep its scope open after the function that made it has returned. */
static bool is_owned(const struct nvgen_frame *frame)
{
    return (frame->position & BY_SCOPE) && !frame->place;
}

/* Pops the top frame, which the thread has left at some earlier time. */
static void pop_left(struct nvgen_thread *thread)
{
    if (!is_owned(thread->top))
        tell_unreturned(thread->top, true);
    nvgen_pop_through(thread, thread->top);
}

void nvgen_pop_left_through(struct nvgen_thread *thread, const struct nvgen_frame *frame)
{
    while (thread->top >= frame)
        pop_left(thread);
}

/* Pops what lies deeper than a frame that is ending in the regular way. */
static void pop_left_inside(struct nvgen_thread *thread, const struct nvgen_frame *frame)
{
    while (thread->top > frame && thread->top->position < frame->position)
        pop_left(thread);
}

/* A thread that has returned from its start function is in no call, so a jump has left the rest. */
static bool is_top_left(const struct nvgen_thread *thread)
{
    return LOAD(nvgen_recorder) && !LOAD(nvgen_sees_jumps) && !is_owned(thread->top) &&
           nvgen_thread_has_returned();
}

/* `position` is that of the exit handler, or 0 at a thread's end. A call above the handler is the
 * one that has called exit, or else was left by a jump that nobody saw. */
static void pop_all(struct nvgen_thread *thread, uintptr_t position)
{
    const struct stack *stack = stack_of(thread);
    if (!stack)
        return;
    nvgen_pop_abandoned(thread, position);
    while (!position && thread->top > stack->frames && is_top_left(thread))
        pop_left(thread);
    while (thread->top > stack->frames) {
        if (!LOAD(nvgen_sees_jumps) && !(thread->top->position & BY_SCOPE))
            tell_unreturned(thread->top, false);
        nvgen_pop_through(thread, thread->top);
    }
}

/* A program with fibers comes here at its switches, and the question about the signal stack is a
 * system call. The left calls end before this work, so it is noted in the range around them. */
void nvgen_pop_abandoned_slowly(struct nvgen_thread *thread, uintptr_t position)
{
    if (!thread->top->position)
        return;
    uint64_t began = nvgen_own_work_begin();
    if (!nvgen_on_signal_stack(&thread->busy))
        while (thread->top->position <= position)
            pop_left(thread);
    nvgen_own_work_end(began);
}

/* How many more ranges of that one's domain are open in the recorder than have a frame. It is 0
 * unless the innermost has that label, since NVTX by hand may use the domain too. */
static int surplus(const struct nvgen_thread *thread, const struct nvgen_range *range,
                   const char *label)
{
    int depth = range->kind == NVGEN_KIND_SCOPED ? nvgen_recorder->depth(range->domain, label) : -1;
    if (depth < 0)
        return 0;
    for (const struct nvgen_frame *frame = thread->top; frame->position != ROOT_POSITION; frame--)
        depth -= frame->range->kind == NVGEN_KIND_SCOPED && frame->range->domain == range->domain;
    return depth;
}

/* A frame comes before its range and goes before it. So a jump in between leaves a top frame with
 * no range, whose pop would end its caller's; or a range that nothing would ever end. */
static void match_recorder(struct nvgen_thread *thread)
{
    const struct stack *stack = stack_of(thread);
    if (!stack || !LOAD(nvgen_recorder))
        return;
    struct nvgen_frame *top = thread->top;
    const struct nvgen_range *popped =
        top + 1 < stack->frames + stack->capacity ? top[1].range : NULL;
    if (surplus(thread, top->range, "") < 0) {
        top->range = &nvgen_no_range;
    } else if (popped && surplus(thread, popped, popped->label) == 1) {
        thread->top++;
        pop_left(thread);
    }
}

static void add_stack(struct stack *stack)
{
    static uint64_t numbers;
    stack->number = __atomic_add_fetch(&numbers, 1, __ATOMIC_RELAXED) << NUMBER_SHIFT;
    stack->next = LOAD(stacks);
    while (!__atomic_compare_exchange_n(&stacks, &stack->next, stack, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    STORE(nvgen_thread_ending, pop_all);
    STORE(nvgen_thread_resuming, match_recorder);
}

/* The old frames stay, for a thread that is flagging one of them. */
static bool grow(struct nvgen_thread *thread, struct stack *stack)
{
    size_t used = stack->capacity, count = used ? 2 * used : FIRST_FRAMES;
    struct nvgen_frame *frames =
        count <= MOST_FRAMES ? nvgen_allocate(&thread->storage->arena, count * sizeof *frames)
                             : NULL;
    if (!frames)
        return false;
    uint64_t mask = nvgen_block_signals();
    if (stack->frames)
        memcpy(frames, stack->frames, used * sizeof *frames);
    else
        add_stack(stack);
    frames[0] = (struct nvgen_frame){.position = ROOT_POSITION, .range = &nvgen_no_range};
    for (size_t i = used ? used : 1; i < count; i++)
        frames[i].token = stack->number | i << INDEX_SHIFT;
    STORE(stack->frames, frames);
    STORE(stack->capacity, count);
    thread->top = thread->limit = frames + (used ? used - 1 : 0);
    nvgen_restore_signals(mask);
    return true;
}

static bool is_too_deep(const struct nvgen_thread *thread, const struct stack *stack,
                        unsigned limit)
{
    unsigned depth = 0;
    for (const struct nvgen_frame *frame = thread->top; frame > stack->frames; frame--) {
        depth += frame->range->kind == NVGEN_KIND_SCOPED;
        if (depth == limit || frame->range == &too_deep)
            return true;
    }
    return false;
}

const struct nvgen_range *nvgen_make_room_slowly(struct nvgen_thread *thread,
                                                 const struct nvgen_range *range,
                                                 uintptr_t position)
{
    struct stack *stack = nvgen_state(thread, &key, sizeof *stack);
    if (!stack || (!stack->frames && !grow(thread, stack)))
        return NULL;
    if (!thread->top->position)
        thread->top = stack->frames;
    size_t used = (size_t)(thread->top - stack->frames);
    if (used + 1 == stack->capacity && !grow(thread, stack))
        return NULL;
    if (stack->unordered > used)
        stack->unordered = 0;
    if (!stack->unordered && position > thread->top->position)
        stack->unordered = used + 1;
    unsigned depth_limit = LOAD(nvgen_depth_limit);
    thread->limit =
        stack->frames + (depth_limit < stack->capacity ? depth_limit : stack->capacity - 1);
    return used >= depth_limit && range->kind == NVGEN_KIND_SCOPED &&
                   is_too_deep(thread, stack, depth_limit)
               ? &too_deep
               : range;
}

bool nvgen_push_slowly(struct nvgen_thread *thread, const struct nvgen_range *range,
                       uintptr_t position)
{
    nvgen_pop_abandoned(thread, position);
    range = nvgen_make_room(thread, range, position);
    if (range)
        nvgen_push(thread, range, &range->event, position);
    return range;
}

/* The search stops where the order of positions rules the call out, or each of many fibers would
 * pass the frames of all the others. */
void nvgen_pop_call(struct nvgen_thread *thread, uintptr_t position, bool has_returned)
{
    const struct stack *stack = stack_of(thread);
    if (!stack)
        return;
    const struct nvgen_frame *own = thread->top;
    while (
        own->position != position &&
        (own->position < position || (stack->unordered && own >= stack->frames + stack->unordered)))
        own--;
    if (own->position != position)
        return;
    while (own[-1].position == position) /* tail calls under one thunk */
        own--;
    if (has_returned)
        pop_left_inside(thread, own);
    nvgen_pop_through(thread, own);
}

void nvgen_pop_scope(struct nvgen_thread *thread, uint64_t token)
{
    size_t index = (token >> INDEX_SHIFT) % MOST_FRAMES;
    uint64_t number = token % TOKEN_USE >> NUMBER_SHIFT << NUMBER_SHIFT;
    struct stack *own = stack_of(thread),
                 *stack = own && own->number == number ? own : LOAD(stacks);
    while (stack && stack->number != number)
        stack = stack->next;
    if (!stack || !index || index >= LOAD(stack->capacity))
        return;
    struct nvgen_frame *frame = LOAD(stack->frames) + index;
    if (stack != own) {
        __atomic_compare_exchange_n(&frame->token, &token, token | TOKEN_ENDED_ELSEWHERE, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    } else if (frame <= thread->top && LOAD(frame->token) == token &&
               (frame->position & BY_SCOPE)) {
        pop_left_inside(thread, frame);
        nvgen_pop_through(thread, frame);
    }
}
