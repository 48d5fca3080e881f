/* The first time that a way in is used, a few hundred calls of an empty function go through it, as
 * the program's will. The recorder times them and keeps them out of the trace. The thread has a
 * stack of frames of its own meanwhile, and is not busy, which is safe because the lock has blocked
 * signals. */
#include "entry/rehearsal.h"

#include "core/throttle.h"
#include "core/tool.h"
#include "entry/site_state.h"
#include "loader/records.h"
#include "nvgen_guard_call.h"

#include <errno.h>

static struct nvgen_site_record record;

__attribute__((noinline)) static void nothing(void)
{
    SIGNAL_FENCE();
}

static void call_plainly(void)
{
    nothing();
    SIGNAL_FENCE();
}

static void call_wrapper(void)
{
    nvgen_wrapper_push(__builtin_dwarf_cfa(), &record.range);
    nothing();
    nvgen_leave(__builtin_dwarf_cfa());
}

static void call_guard(void)
{
    nvgen_cell cell = (nvgen_cell)&record;
    nvgen_word token = nvgen_call_here(&cell, NULL, nvgen_guard_push);
    nothing();
    if (token)
        nvgen_guard_leave_here(token);
}

#if defined(__x86_64__) || defined(__aarch64__)
/* Goes to the thunk as a site's stub does. */
void nvgen_thunk_rehearse(const int32_t *offsets);

static struct staged {
    int32_t offsets[PARTS];
    struct nvgen_site site;
    struct nvgen_about about;
    struct nvgen_library library;
} staged;

#define OFFSET(part, member) [part] = offsetof(struct staged, member) - (part) * sizeof(int32_t)

static void call_thunk(void)
{
    nvgen_thunk_rehearse(staged.offsets);
    SIGNAL_FENCE(); /* no tail call, so that all calls share one return stub */
}

static void stage_thunk(bool is_counted)
{
    staged = (struct staged){
        .offsets = {OFFSET(PART_SITE, site), OFFSET(PART_ABOUT, about),
                    OFFSET(PART_LIBRARY, library)},
        .library.mode = NVGEN_MODE_LINK,
        .site = {.nvgen_real = nothing,
                 .range = &record.range,
                 .state = BOUND | ON | THUNK_ONLY |
                          (is_counted ? COUNTED | REHEARSAL_NUMBER << SITE_NUMBER_SHIFT : 0),
                 .wanted = WANTS_RANGE}};
}
#else
#define call_thunk call_wrapper
#define stage_thunk(is_counted) ((void)(is_counted))
#endif

static enum nvgen_way rehearsed;

/* A wrapper's throttled calls are counted by the thunk. */
static void rehearse(const nvgen_innermost *innermost, unsigned calls, enum nvgen_take take)
{
    static struct nvgen_frame frames[3];
    bool are_counted = take == TAKE_COUNTED;
    void (*call)(void) = take == TAKE_PLAIN                         ? call_plainly
                         : rehearsed == WAY_GUARD                   ? call_guard
                         : rehearsed == WAY_WRAPPER && !are_counted ? call_wrapper
                                                                    : call_thunk;
    stage_thunk(are_counted);
    record.range.number = are_counted ? REHEARSAL_NUMBER : 0;
    frames[0] = (struct nvgen_frame){.position = ROOT_POSITION, .range = &nvgen_no_range};
    frames[1].token = TOKEN_USE;
    struct nvgen_thread *thread = nvgen_thread(), saved = *thread;
    thread->top = frames;
    thread->limit = frames + 1;
    thread->error = &errno;
    thread->innermost = innermost;
    thread->busy = 0;
    while (calls--)
        call();
    *thread = saved;
}

/* False if the recorder takes no names now, as in a signal handler that has interrupted it. */
static bool describe_range(void)
{
    static struct nvgen_tally tally;
    void *domain = nvgen_tool->add_domain(REHEARSAL_NAME);
    if (!domain)
        return false;
    struct nvgen_range *range = &record.range;
    *range = (struct nvgen_range){.domain = domain,
                                  .begin = nvgen_tool->push,
                                  .end = nvgen_tool->pop,
                                  .kind = NVGEN_KIND_SCOPED,
                                  .label = REHEARSAL_NAME};
    nvgen_tool->make_event(&range->event, range->label, nvgen_tool->add_label(domain, range->label),
                           0, 0);
    record.on = range;
    nvgen_throttle_watch(range, &record.on, &tally);
    return true;
}

/* The slow paths would look for the thread's true stack, so a process that has no fast ones keeps
 * the cost of NVTX by hand. */
void nvgen_note_way(const struct nvgen_range *range, enum nvgen_way way)
{
    static bool is_measured[WAYS];
    if (!nvgen_recorder)
        return;
    nvgen_recorder->set_way(range->domain, range->handle, way);
    if (is_measured[way] || NVGEN_LOCAL_OR_BUSY() != nvgen_thread() ||
        !(record.on || describe_range()))
        return;
    is_measured[way] = true;
    rehearsed = way;
    uint64_t signals = nvgen_block_signals();
    nvgen_recorder->measure(way, rehearse);
    nvgen_restore_signals(signals);
}
