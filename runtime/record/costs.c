/* A call is too short to time its own recording, so its cost is measured once for each way in, by a
 * rehearsal. The thread is given a stage: a record of its own with one path, whose node and
 * timeline are in no file. Calls then run through the very code that records the program's. The
 * quickest of several batches counts, since the others may have been interrupted. What the stage's
 * node has then is the part of the cost that lies inside a range; the rest lies in its caller.
 *
 * A call of the window's label takes a longer way, to be counted. What that adds is found by one
 * more rehearsal, and is then noted with each such call. */
#include "costs.h"

#include "events.h"
#include "extras.h"
#include "file.h"
#include "threads.h"
#include "window.h"

#include <errno.h>

_Static_assert((int)WAYS == TRACE_WAYS, "the file has a cost for each way");

enum { BATCHES = 6, BATCH_CALLS = 32 };

static struct trace_costs measured, *written;
static uint64_t window_ticks[WAYS]; /* that a call costs more if it has the window's label */
static uint64_t unplaced_ns;        /* spent by threads that had no path yet */

struct stage {
    struct thread thread;
    struct path path, listed, *bucket;
    struct trace_node node;
    struct times times;
    struct trace_times all_times;
    struct trace_last_call last_call;
    struct trace_extra extra;
    struct nvgen_pass pass;
    uint64_t counted;
    uint32_t last_counted;
    _Alignas(struct trace_event) struct trace_events chunk;
    struct trace_event events[2 * BATCH_CALLS + 1]; /* the last makes room for a word */
};

static void set_stage(struct stage *stage, struct nvgen_passes *passes, const struct name *name)
{
    stage->all_times.most = UINT64_MAX;
    stage->times.last = &stage->last_call;
    for (int i = 0; i < RECENT_TIMES; i++)
        stage->times.recent[i] = &stage->all_times;
    stage->path = (struct path){.node = &stage->node,
                                .times = &stage->times,
                                .last_call = &stage->last_call,
                                .domain = name,
                                .name = name,
                                .origin = BEGAN_HERE,
                                .label = name->text,
                                .offset = TRACE_ALIGNMENT};
    stage->pass = (struct nvgen_pass){INT64_MAX, &stage->counted, &stage->last_counted,
                                      .pulse = &stage->pass.seen_pulse};
    passes->count = REHEARSAL_NUMBER + 1;
    passes->of[REHEARSAL_NUMBER] = &stage->pass;
    stage->thread.top = &stage->thread.paths.root;
    stage->thread.top->recent = &stage->path;
    stage->thread.top->caller.passes = passes;
    stage->chunk.record.size = sizeof stage->chunk + sizeof stage->events;
    stage->thread.timeline =
        (struct timeline){.chunk = &stage->chunk, .failed = true, .is_rehearsed = true};
}

struct batch {
    uint64_t ticks, inside_ticks;
};

static struct batch quickest_batch(struct stage *stage, nvgen_rehearse_fn *rehearse,
                                   enum nvgen_take take)
{
    struct batch best = {.ticks = UINT64_MAX};
    for (int i = 0; i < BATCHES; i++) {
        stage->node.ticks = stage->chunk.used = 0;
        uint64_t began = clock_ticks();
        rehearse(&own()->innermost, BATCH_CALLS, take);
        uint64_t ticks = clock_between(began, clock_ticks());
        if (ticks < best.ticks)
            best = (struct batch){ticks, stage->node.ticks};
    }
    return best;
}

static uint32_t per_call(uint64_t ticks)
{
    uint64_t parts = ticks * TRACE_COST_PARTS / BATCH_CALLS;
    return parts < UINT32_MAX ? (uint32_t)parts : UINT32_MAX;
}

static const struct name *rehearsed_name;

/* A path with the window's label is never the recent one, so each push searches the table. It
 * finds a copy there, since a path that has a parent would get a sampler. */
static uint64_t batch_of_window_calls(struct stage *stage, nvgen_rehearse_fn *rehearse)
{
    stage->path.is_window = true;
    stage->path.extra = &stage->extra;
    stage->listed = stage->path;
    stage->listed.parent = stage->thread.top;
    stage->bucket = &stage->listed;
    stage->thread.paths.buckets = &stage->bucket;
    stage->thread.paths.bucket_count = stage->thread.paths.count = 1;
    stage->thread.top->recent = NULL;
    stage->thread.top->window_child = &stage->path;
    return quickest_batch(stage, rehearse, TAKE_RECORDED).ticks;
}

void costs_measure(enum nvgen_way way, nvgen_rehearse_fn *rehearse)
{
    static struct stage stages[WAYS];
    static struct nvgen_arena arena;
    struct stage *stage = &stages[way];
    struct nvgen_passes *passes =
        nvgen_allocate(&arena, sizeof *passes + (REHEARSAL_NUMBER + 1) * sizeof(void *));
    if (!passes || !rehearsed_name)
        return;
    set_stage(stage, passes, rehearsed_name);
    struct local *local = own(), saved = *local;
    threads_become(&stage->thread);
    end();
    uint64_t plain = quickest_batch(stage, rehearse, TAKE_PLAIN).ticks;
    struct batch recorded = quickest_batch(stage, rehearse, TAKE_RECORDED);
    struct batch counted = quickest_batch(stage, rehearse, TAKE_COUNTED);
    uint64_t in_window = window_is_chosen() ? batch_of_window_calls(stage, rehearse) : 0;
    *local = saved;
    STORE(window_ticks[way], clock_between(recorded.ticks, in_window) / BATCH_CALLS);
    STORE(measured.of[way].call, per_call(clock_between(plain, recorded.ticks)));
    STORE(measured.of[way].inside, per_call(recorded.inside_ticks));
    STORE(measured.of[way].counted, per_call(clock_between(plain, counted.ticks)));
}

static int push_slowly(const struct name *domain, const void *name)
{
    return event_push(&(struct event){.domain = domain, .registered = name, .position = CALLER});
}

static void rehearse_directly(const nvgen_innermost *innermost, unsigned calls,
                              enum nvgen_take take)
{
    (void)innermost;
    while (take == TAKE_RECORDED && calls--) {
        event_push_again(rehearsed_name, rehearsed_name, rehearsed_name, CALLER, push_slowly);
        event_pop(rehearsed_name, CALLER);
    }
}

void costs_note_window_call(struct paths *paths, struct path *path)
{
    struct trace_extra *extra = costs_extra_of(paths, path);
    if (extra)
        extra->opening_ns += clock_to_ns(LOAD(window_ticks[path->way]));
}

void costs_start(void)
{
    uint64_t signals = nvgen_block_signals();
    rehearsed_name = name_for(REHEARSAL_NAME, true);
    costs_measure(WAY_DIRECT, rehearse_directly);
    for (int way = 1; way < WAYS; way++) {
        measured.of[way] = measured.of[WAY_DIRECT];
        window_ticks[way] = window_ticks[WAY_DIRECT];
    }
    nvgen_restore_signals(signals);
}

/* A name with shown values is not registered, and goes by its domain. */
void costs_set_way(void *domain, void *label, enum nvgen_way way)
{
    if (domain)
        STORE(((struct name *)domain)->way, way);
    if (label)
        STORE(((struct name *)label)->way, way);
}

uint64_t costs_of_call(const struct path *path)
{
    return LOAD(measured.of[path->way].call) / TRACE_COST_PARTS + 1;
}

uint64_t costs_inside(const struct path *path)
{
    return LOAD(measured.of[path->way].inside) / TRACE_COST_PARTS;
}

uint64_t costs_of_counting(const struct path *path, uint64_t calls)
{
    return calls * LOAD(measured.of[path->way].counted) / TRACE_COST_PARTS;
}

void costs_write(void)
{
    struct trace_costs now = {.record.type = TRACE_COSTS};
    for (int way = 0; way < WAYS; way++)
        now.of[way] =
            (struct trace_cost){LOAD(measured.of[way].call), LOAD(measured.of[way].inside),
                                LOAD(measured.of[way].counted)};
    if (!written)
        written = file_reserve(&now.record, sizeof now, sizeof now);
    else
        memcpy(written->of, now.of, sizeof now.of);
}

void costs_forget(void)
{
    written = NULL;
    unplaced_ns = 0;
}

struct trace_extra *costs_extra_of(struct paths *paths, struct path *path)
{
    if (path->extra || (path->node ? !path->offset : !paths->owner))
        return path->extra;
    struct trace_extra fixed = {.record.type = TRACE_EXTRA,
                                .node = (uint32_t)(path->offset / TRACE_ALIGNMENT),
                                .thread = paths->thread};
    int saved = errno;
    file_lock();
    path->extra =
        file_append(&fixed.record, sizeof fixed, (const char *[]){NULL}, &path->told.offset);
    file_unlock();
    errno = saved;
    return path->extra;
}

static void add_work(struct paths *paths, struct path *path, uint64_t ns, bool on_opening)
{
    struct trace_extra *extra = costs_extra_of(paths, path);
    if (!extra) {
        __atomic_add_fetch(&unplaced_ns, ns, __ATOMIC_RELAXED);
        return;
    }
    *(on_opening ? &extra->opening_ns : &extra->own_ns) += ns;
    if (timeline_wanted)
        extras_tell(CONTAINER(paths, struct thread, paths), path, clock_ticks());
}

void costs_note_work(struct paths *paths, struct path *path, uint64_t since_ticks)
{
    if (costs_extra_of(paths, path))
        add_work(paths, path, clock_to_ns(clock_between(since_ticks, clock_ticks())), false);
    if (LOAD(unplaced_ns))
        add_work(paths, &paths->root, __atomic_exchange_n(&unplaced_ns, 0, __ATOMIC_RELAXED),
                 false);
}

/* A process that has no range gets no file for this. */
void costs_spend(uint64_t ns, bool on_opening)
{
    int saved;
    if (!event_aside_begin(&saved))
        return;
    struct thread *thread = own()->self;
    if (thread && on_opening)
        thread->paths.budget.opening_ns += ns;
    if (thread)
        add_work(&thread->paths, thread->top, ns, on_opening);
    else
        __atomic_add_fetch(&unplaced_ns, ns, __ATOMIC_RELAXED);
    event_aside_end(saved);
}
