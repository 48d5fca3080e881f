/* Each thread's stack of open ranges, with the one push and the one pop. docs/architecture.md draws
 * it.
 *
 * A frame's position is where its call stands on the machine's stack, which grows down. So a frame
 * at or below a new call's position was left by a longjmp. The two low bits tell the way in, and
 * order frames that share a stack pointer: a scope stands above the calls that its function makes,
 * and the thunk above a wrapper that the real function jumps to. */
#ifndef NVGEN_STACK_H
#define NVGEN_STACK_H

#include "backend/backend.h"
#include "core/thread.h"

enum { BY_WRAPPER, BY_THUNK, BY_SCOPE };

/* The position of the frame that every stack starts with. A thread with no stack yet has a frame at
 * 0. */
#define ROOT_POSITION (UINTPTR_MAX - BY_THUNK - BY_SCOPE)

/* What a push and a pop need. Never changed and never freed, so a range can end after its library
 * has gone. */
struct nvgen_range {
    struct nvgen_event event;
    void *domain;
    nvgen_begin_fn *begin;
    nvgen_end_fn *end;
    int kind;
    uint32_t color, category; /* as in the event */
    const char *label;
    struct nvgen_watch *watch; /* null unless it may be throttled */
};

/* For a frame that only keeps the place of a call. */
extern const struct nvgen_range nvgen_no_range;

void nvgen_end_nothing(void *domain);

/* The fast path: nothing was abandoned, and neither memory nor NVGEN_DEPTH is in the way. */
static inline bool nvgen_can_push(const struct nvgen_thread *thread, uintptr_t position)
{
    return LIKELY(thread->top->position > position) && LIKELY(thread->top < thread->limit);
}

/* The frame is complete before it counts, in case a signal handler jumps out. */
static inline void nvgen_push(struct nvgen_thread *thread, const struct nvgen_range *range,
                              const struct nvgen_event *event, uintptr_t position)
{
    struct nvgen_frame *frame = thread->top + 1;
    frame->position = position;
    frame->range = range;
    SIGNAL_FENCE();
    thread->top++;
    range->begin(range->domain, event);
}

static inline void nvgen_pop(struct nvgen_thread *thread)
{
    const struct nvgen_range *range = thread->top->range;
    SIGNAL_FENCE();
    thread->top--;
    range->end(range->domain);
}

/* nvgen_runtime_try, where the fast path can then push. */
static inline struct nvgen_thread *nvgen_runtime_try_push(uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_try(position);
    return thread && !nvgen_can_push(thread, position) ? nvgen_runtime_give_up(thread) : thread;
}

/* The same, where the call at that position is the one to pop. */
static inline struct nvgen_thread *nvgen_runtime_try_pop(uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_try(position);
    return thread && UNLIKELY(thread->top->position != position) ? nvgen_runtime_give_up(thread)
                                                                 : thread;
}

void nvgen_pop_abandoned_slowly(struct nvgen_thread *thread, uintptr_t position);
const struct nvgen_range *nvgen_make_room_slowly(struct nvgen_thread *thread,
                                                 const struct nvgen_range *range,
                                                 uintptr_t position);

/* Ends the ranges at or below a new call's position. */
static inline void nvgen_pop_abandoned(struct nvgen_thread *thread, uintptr_t position)
{
    if (UNLIKELY(thread->top->position <= position))
        nvgen_pop_abandoned_slowly(thread, position);
}

/* Comes between that and nvgen_push. Gives the range to push, which beyond NVGEN_DEPTH does
 * nothing; or null if memory has run out. */
static inline const struct nvgen_range *
nvgen_make_room(struct nvgen_thread *thread, const struct nvgen_range *range, uintptr_t position)
{
    return nvgen_can_push(thread, position) ? range
                                            : nvgen_make_room_slowly(thread, range, position);
}

/* The three together. False if memory has run out. */
bool nvgen_push_slowly(struct nvgen_thread *thread, const struct nvgen_range *range,
                       uintptr_t position);

/* Pops that frame and those inside it. */
void nvgen_pop_through(struct nvgen_thread *thread, const struct nvgen_frame *frame);

/* The same for the call at that position, which has returned or is being unwound. It may have ended
 * already, where a switch between fibers made it look abandoned. */
void nvgen_pop_call(struct nvgen_thread *thread, uintptr_t position, bool has_returned);

/* The same for frames that were left at some earlier time, of which the recorder is told. */
void nvgen_pop_left_through(struct nvgen_thread *thread, const struct nvgen_frame *frame);

/* Whether frames are popped when a longjmp leaves them, and not only when that comes to light. */
extern bool nvgen_sees_jumps __attribute__((visibility("hidden")));

/* A frame's token holds its index, the number of its stack, and a count of the times that it was
 * popped from outside. So it means nothing to another thread, or once its scope has been taken for
 * abandoned. The lowest bit says that another thread has tried to end the scope. */
enum { TOKEN_ENDED_ELSEWHERE = 1 };
#define TOKEN_USE ((uint64_t)1 << 44)

/* The owner reads tokens plainly on the fast path: a flag that it misses is seen the next time. */
#ifdef __SANITIZE_THREAD__
#define nvgen_token_of(frame) LOAD((frame)->token)
#else
#define nvgen_token_of(frame) ((frame)->token)
#endif
#define nvgen_ended_elsewhere(frame) (nvgen_token_of(frame) & TOKEN_ENDED_ELSEWHERE)

/* Pops through the scope's frame. NVTX lets no other thread do that, so one only flags it. */
void nvgen_pop_scope(struct nvgen_thread *thread, uint64_t token);

#endif
