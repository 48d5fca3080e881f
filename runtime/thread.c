#include "thread.h"

#include "settings.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { FIRST_FRAMES = 64 };

static struct nvgen_frame no_frame;
static struct nvgen_thread nobody = {.top = &no_frame};
THREAD_LOCAL struct nvgen_local nvgen_local = {.thread = &nobody};
static struct nvgen_pooled *pool;
static pthread_key_t exit_key;
static bool have_exit_key;

static inline struct nvgen_thread *own_thread(void)
{
    return nvgen_local.thread == &nobody ? NULL : nvgen_local.thread;
}

/* Positions on a signal stack say nothing about the thread's own. sigaltstack may be wrapped. */
static bool on_signal_stack(void)
{
    uintptr_t was_busy = nvgen_busy;
    int saved = errno;
    stack_t stack;
    nvgen_busy = UINTPTR_MAX;
    bool on_it = sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
    nvgen_busy = was_busy;
    errno = saved;
    return on_it;
}

/* A signal handler may leave the runtime by longjmp. */
bool nvgen_busy_abandoned(uintptr_t position)
{
    return position >= nvgen_busy && position != UINTPTR_MAX && !on_signal_stack();
}

static inline void close_top(struct nvgen_thread *thread)
{
    const struct nvgen_frame *frame = thread->top--;
    const struct nvgen_range *range = frame->range;
    if (UNLIKELY(!range))
        return;
    if (LIKELY(range->kind == NVGEN_KIND_SCOPED)) {
        thread->depth--;
        TOOL(nvtxDomainRangePop)(range->domain);
    } else {
        TOOL(nvtxDomainRangeEnd)(range->domain, frame->id);
    }
}

static void close_down_to(struct nvgen_thread *thread, uintptr_t position)
{
    while (thread->top > thread->frames && thread->top->position <= position)
        close_top(thread);
}

static void thread_ends(void *record)
{
    struct nvgen_thread *thread = record;
    nvgen_busy = UINTPTR_MAX;
    close_down_to(thread, UINTPTR_MAX);
    thread->claim_count = 0;
    nvgen_local.thread = &nobody;
    nvgen_pool_give(&thread->pooled);
    nvgen_busy_end();
}

/* exit from inside a wrapped call. Registered after the tool's own handlers, so it runs first. */
static void process_ends(void)
{
    if (own_thread() && nvgen_busy_begin(UINTPTR_MAX)) {
        close_down_to(own_thread(), UINTPTR_MAX);
        nvgen_busy_end();
    }
}

static void watch_exits(void)
{
    have_exit_key = pthread_key_create(&exit_key, thread_ends) == 0;
    atexit(process_ends);
}

static bool grow(struct nvgen_thread *thread)
{
    size_t used = thread->frames ? (size_t)(thread->top - thread->frames) + 1 : 1;
    size_t count = thread->frames ? 2 * used : FIRST_FRAMES;
    struct nvgen_frame *frames = nvgen_allocate(&thread->arena, count * sizeof *frames);
    if (!frames)
        return false;
    if (thread->frames)
        memcpy(frames, thread->frames, used * sizeof *frames);
    frames[0].position = UINTPTR_MAX;
    thread->frames = frames;
    thread->top = frames + used - 1;
    thread->last = frames + count - 1;
    thread->quick_last = NULL;
    return true;
}

struct nvgen_thread *nvgen_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (own_thread())
        return own_thread();
    struct nvgen_thread *thread = nvgen_pool_take(&pool, sizeof *thread);
    if (!thread)
        return NULL;
    if (!thread->frames && !grow(thread)) {
        nvgen_pool_give(&thread->pooled);
        return NULL;
    }
    thread->error = &errno;
    pthread_once(&once, watch_exits);
    if (have_exit_key)
        pthread_setspecific(exit_key, thread);
    return nvgen_local.thread = thread;
}

char *nvgen_thread_text(void)
{
    struct nvgen_thread *thread = nvgen_thread();
    if (thread && !thread->texts)
        thread->texts = nvgen_allocate(&thread->arena, THREAD_TEXTS * THREAD_TEXT_SIZE);
    if (!thread || !thread->texts)
        return NULL;
    return thread->texts + thread->next_text++ % THREAD_TEXTS * THREAD_TEXT_SIZE;
}

void nvgen_thread_drop_abandoned(struct nvgen_thread *thread, uintptr_t position)
{
    if (thread->top->position <= position && !on_signal_stack())
        close_down_to(thread, position);
}

void nvgen_thread_close_from(struct nvgen_thread *thread, const struct nvgen_frame *frame)
{
    while (thread->top >= frame)
        close_top(thread);
}

bool nvgen_thread_open_with(struct nvgen_thread *thread, const struct nvgen_range *range,
                            const nvtxEventAttributes_t *attributes, uintptr_t position)
{
    if (thread->top == thread->last && !grow(thread))
        return false;
    struct nvgen_frame *frame = thread->top + 1;
    frame->position = position;
    frame->range = NULL;
    frame->subject = frame->by_hand = frame->quick = 0;
    thread->top = frame;
    if (!range)
        return true;
    bool unlimited = nvgen_depth_limit == UINT_MAX;
    thread->quick_last = unlimited ? thread->last : NULL;
    if (range->kind == NVGEN_KIND_MARK) {
        TOOL(nvtxDomainMarkEx)(range->domain, attributes);
    } else if (range->kind == NVGEN_KIND_UNIQUE) {
        frame->id = TOOL(nvtxDomainRangeStartEx)(range->domain, attributes);
        frame->range = range;
    } else if (unlimited || thread->depth < nvgen_depth_limit) {
        frame->range = range;
        frame->quick = unlimited && frame[-1].position != position ? position : 0;
        thread->depth++;
        TOOL(nvtxDomainRangePushEx)(range->domain, attributes);
    }
    return true;
}

__attribute__((noinline)) static void enter_slowly(const struct nvgen_range *range,
                                                   uintptr_t position)
{
    if (!nvgen_busy_begin(position))
        return;
    int saved = errno;
    struct nvgen_thread *thread = nvgen_thread();
    if (thread) {
        nvgen_thread_drop_abandoned(thread, position);
        nvgen_thread_open(thread, range, position);
    }
    errno = saved;
    nvgen_busy_end();
}

void nvgen_enter(struct nvgen_site *site, void *place)
{
    uintptr_t position = (uintptr_t)place;
    const struct nvgen_range *range = LOAD(site->range);
    struct nvgen_thread *thread = nvgen_local.thread;
    struct nvgen_frame *frame =
        LIKELY(range->kind == NVGEN_KIND_SCOPED) ? nvgen_quick_begin(thread, position) : NULL;
    if (UNLIKELY(!frame)) {
        enter_slowly(range, position);
        return;
    }
    frame->position = frame->quick = position;
    frame->by_hand = 0;
    nvgen_quick_push(thread, frame, range);
}

/* Frames above the call's own were abandoned. Its own is missing where a switch between coroutines
 * made it look abandoned, and then its range has ended already. */
static void close_own(struct nvgen_thread *thread, uintptr_t position)
{
    const struct nvgen_frame *own = thread->top;
    while (own > thread->frames && own->position != position)
        own--;
    if (own == thread->frames)
        return;
    while (own[-1].position == position) /* tail calls under one thunk */
        own--;
    nvgen_thread_close_from(thread, own);
}

__attribute__((noinline)) static void leave_slowly(uintptr_t position)
{
    struct nvgen_thread *thread = own_thread();
    if (!thread || !nvgen_busy_begin(position))
        return;
    int *error = thread->error, saved = *error;
    close_own(thread, position);
    *error = saved;
    nvgen_busy_end();
}

void nvgen_leave(void *place)
{
    if (UNLIKELY(!nvgen_quick_pop((uintptr_t)place, (uintptr_t)place)))
        leave_slowly((uintptr_t)place);
}

/* Asking the unwinder for the frame's position would tie the runtime to one unwinder. Every
 * wrapper has a frame, and inner ones unwind first, so the top one is meant. */
int nvgen_personality(int version, int actions)
{
    (void)version;
    const struct nvgen_thread *self = own_thread();
    if (!(actions & _UA_CLEANUP_PHASE) || !self || nvgen_busy)
        return _URC_CONTINUE_UNWIND;
    const struct nvgen_frame *frame = self->top;
    while (frame->by_hand) /* C without -fexceptions has no cleanup for these */
        frame--;
    if (frame > self->frames)
        nvgen_leave((void *)frame->position);
    return _URC_CONTINUE_UNWIND;
}
