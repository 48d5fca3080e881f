/* The problem. Timing a short call costs more than the call. But its first calls say little of its
 * later ones, so a range cannot simply be switched off.
 *
 * The approach. A *sampler* looks after the calls of one label from one path of one thread. After
 * each timed call it gives the runtime a pass for a random number of calls, which are only counted.
 * The next timed call then stands for them. Its place was drawn before its time was known, so the
 * estimate is right on average, whatever the calls are like and however they change. The mean gap
 * grows slowly and never passes LONGEST_PERIOD, so many samples share in any estimate. Calls that
 * are long beside the cost of timing them are all timed. coldness.c corrects a sample of very short
 * calls, and stalls.c one that has a few very long ones.
 *
 * A few long calls could all fall into one gap. So a pass also ends when `nvgen run` next looks at
 * the process, which costs a counted call one comparison. That call is timed out of turn, and the
 * rest of the gap stays as it was drawn.
 *
 * The budget. A thread earns one part in BUDGET of the time that passes, and pays for each call
 * that it records or counts. While it has credit nothing is throttled, so a burst in a long run is
 * recorded whole. Once it has none, it asks each sampler to keep some time between its timed calls,
 * and doubles that spacing until the cost fits. A sampler that has kept it on average over the
 * thread's life is left alone. This slows the most frequent ranges first, and holds for the sum of
 * any number of them. */
#include "sampling.h"

#include "coldness.h"
#include "costs.h"
#include "events.h"
#include "file.h"
#include "stalls.h"
#include "threads.h"

#include <sys/param.h>

enum {
    BUDGET = 100,
    FIRST_CREDIT_CALLS = 10000, /* so that a short run is recorded whole */
    FEW_THREADS = 8,
    BALANCE_CALLS = 256,
    SAMPLES_PER_READING = 61, /* a prime, so that ranges which take turns all get some */
    LONGEST_READING = 8,      /* in costs of a call */
    LONGEST_PERIOD = 64,
    SAMPLES_PER_STEP = 8, /* the period grows by 1 for so many timed calls */
    STALL_GAPS = 4,       /* a stall is as long as so many usual gaps of the longest period */
    LONG_CALL_STALLS = 4, /* a very long call is so many times that, so that none goes unnoticed */
    SMOOTHING = 8         /* a mean follows so many of the last figures */
};

struct sampler {
    struct nvgen_pass pass;
    struct sampler *next; /* of its thread */
    struct path *caller;
    struct trace_extra *extra; /* of the last timed call's path, where the pass counts */
    uint64_t counted;          /* its count at that time */
    uint64_t ended, ticks;     /* of that call */
    uint64_t caller_ticks, caller_inner_ticks; /* at that time */
    uint64_t timed, timed_ticks;
    uint64_t mean_ticks, mean_interval;
    uint64_t usual_ticks, usual_interval; /* which leave very long calls and stalls out */
    uint64_t shortest_stall;
    bool has_paused; /* its thread has ended since that call, and another has its record */
    struct trace_extra *first_extra; /* has the uncertain time of all that share the sampler */
    struct coldness coldness;
    struct stalls stalls;
};

static uint64_t smoothed(uint64_t mean, uint64_t figure)
{
    return mean ? mean - mean / SMOOTHING + figure / SMOOTHING : figure;
}

/* Beyond a few threads each gets less, or a program with a thread for each task would never be
 * throttled. */
static uint64_t first_credit_calls(void)
{
    static uint64_t threads;
    return FIRST_CREDIT_CALLS /
           (__atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) / FEW_THREADS + 1);
}

/* A debt is forgiven: throttling can only save what is still to come. No sampler is asked for more
 * than its even share of the budget. */
static void balance(struct budget *budget, const struct path *path)
{
    uint64_t cost = costs_of_call(path), now = path->node->latest, least = BUDGET * cost;
    uint64_t earned = clock_between(MAX(budget->started, budget->balanced), now) / BUDGET;
    uint64_t spent =
        budget->calls * cost + budget->counted_ticks + clock_to_ticks(budget->opening_ns);
    budget->credit += earned + (budget->balanced ? 0 : first_credit_calls() * cost);
    if (spent > budget->credit)
        budget->spacing = MAX(least, MIN(2 * budget->spacing, least * budget->samplers));
    else if (spent < earned || spent < budget->credit / 2)
        budget->spacing = budget->spacing / 2 < least ? 0 : budget->spacing / 2;
    budget->credit -= MIN(spent, budget->credit);
    budget->balanced = now;
    budget->calls = budget->counted_ticks = budget->opening_ns = 0;
}

static uint32_t number_of(uint32_t *number)
{
    static uint32_t numbers;
    uint32_t none = 0;
    if (!LOAD(*number))
        __atomic_compare_exchange_n(number, &none,
                                    __atomic_add_fetch(&numbers, 1, __ATOMIC_RELAXED), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return LOAD(*number);
}

/* A signal handler may still be reading the old passes, which stay. */
static bool make_room(struct nvgen_arena *arena, struct nvgen_caller *caller, uint32_t number)
{
    const struct nvgen_passes *old = caller->passes;
    if (old && number < old->count)
        return true;
    uint64_t count = 2 * (uint64_t)number;
    struct nvgen_passes *passes = nvgen_allocate(arena, sizeof *passes + count * sizeof(void *));
    if (!passes)
        return false;
    passes->count = count;
    for (uint64_t i = 0; old && i < old->count; i++)
        passes->of[i] = old->of[i];
    STORE(caller->passes, passes);
    return true;
}

/* Paths whose names differ only in shown values share one. Null if memory has run out. */
static struct sampler *sampler_for(struct thread *thread, struct path *path, uint32_t number)
{
    struct nvgen_caller *caller = &path->parent->caller;
    if (!make_room(&thread->paths.arena, caller, number))
        return NULL;
    struct sampler *sampler = CONTAINER(caller->passes->of[number], struct sampler, pass);
    if (!sampler && (sampler = nvgen_allocate(&thread->paths.arena, sizeof *sampler))) {
        sampler->caller = path->parent;
        sampler->next = thread->paths.budget.newest;
        thread->paths.budget.newest = sampler;
        thread->paths.budget.samplers++;
        STORE(caller->passes->of[number], &sampler->pass);
    }
    return sampler;
}

/* A clock that runs only while that path is open, as it is now. */
static uint64_t ticks_in_open(const struct path *path, uint64_t now)
{
    return path->node ? path->node->ticks + clock_between(path->node->latest, now) : now;
}

static uint64_t calls_in_gap(const struct sampler *sampler)
{
    return sampler->extra ? sampler->extra->counted - sampler->counted : 0;
}

/* The gap since the last timed call, which has taken so many ticks of the caller's. Other ranges
 * have had `inner_ticks` of those. */
static struct gap describe_gap(const struct sampler *sampler, uint64_t ticks, uint64_t inner_ticks)
{
    struct gap gap = {.calls = calls_in_gap(sampler)};
    uint64_t excess = clock_between((gap.calls + 1) * sampler->usual_interval, ticks);
    if (!gap.calls || !sampler->usual_interval || sampler->has_paused ||
        excess < sampler->shortest_stall)
        return gap;
    gap.excess = excess;
    gap.silent = excess >= inner_ticks + sampler->shortest_stall ? excess - inner_ticks : 0;
    return gap;
}

static void give_ticks(struct sampler *sampler, uint64_t ticks)
{
    sampler->extra->estimated_ticks += ticks;
    sampler->caller->inner_ticks += ticks;
    if (!sampler->first_extra)
        sampler->first_extra = sampler->extra;
    sampler->first_extra->uncertain_ticks = sampler->stalls.uncertain;
}

/* Gives the calls in the gap the time `each`, unless that is very long. */
static void estimate(struct sampler *sampler, struct gap gap, uint64_t each)
{
    struct stalls *stalls = &sampler->stalls;
    uint64_t granted = gap.excess ? stalls_add(stalls, gap) : 0;
    if (sampler->shortest_stall && each > LONG_CALL_STALLS * sampler->shortest_stall) {
        granted += stalls_add_long_call(stalls, gap, each);
    } else {
        granted += stalls_end_streak(stalls);
        sampler->usual_ticks = each;
    }
    give_ticks(sampler, gap.calls * sampler->usual_ticks + granted);
    sampler->extra->estimated_calls += gap.calls;
}

/* One gap can at most double the figure that goes into the mean, so stalls hardly move it. */
static void note_interval(struct sampler *sampler, uint64_t interval, uint64_t cost)
{
    uint64_t usual = sampler->usual_interval;
    usual = smoothed(usual, usual ? MIN(interval, 2 * usual + SMOOTHING) : interval + 1);
    sampler->usual_interval = usual;
    sampler->shortest_stall = MAX(BUDGET * cost, usual * STALL_GAPS * LONGEST_PERIOD);
}

/* Gives the time of the call that has just ended, as it would be had the processor been warm. */
static uint64_t take_coldness_off(struct sampler *sampler, const struct path *path, uint64_t calls)
{
    uint64_t ticks = path->last_call->ticks;
    int64_t cold = coldness_add(&sampler->coldness, ticks, calls, costs_of_call(path));
    if (cold > 0 && path->extra)
        path->extra->own_ns += clock_to_ns((uint64_t)cold);
    return ticks - (uint64_t)cold;
}

/* The calls in the gap get the time of this one; or of the last, if this has other values in its
 * name. */
static void add_sample(struct sampler *sampler, const struct path *path)
{
    const struct path *caller = sampler->caller;
    uint64_t measured = path->last_call->ticks, now = path->node->latest;
    uint64_t caller_ticks = ticks_in_open(caller, now);
    uint64_t gap_ticks = clock_between(sampler->caller_ticks + measured, caller_ticks);
    struct gap gap =
        describe_gap(sampler, gap_ticks,
                     clock_between(sampler->caller_inner_ticks + measured, caller->inner_ticks));
    uint64_t ticks = take_coldness_off(sampler, path, gap.calls);
    if (sampler->extra)
        estimate(sampler, gap, sampler->extra == path->extra ? ticks : sampler->ticks);
    if (gap.calls)
        note_interval(sampler, gap_ticks / (gap.calls + 1), costs_of_call(path));
    if (sampler->timed++)
        sampler->mean_interval =
            smoothed(sampler->mean_interval, clock_between(sampler->ended, now) / (gap.calls + 1));
    sampler->mean_ticks = smoothed(sampler->mean_ticks, measured);
    sampler->timed_ticks += measured;
    sampler->counted += gap.calls;
    sampler->ended = now;
    sampler->ticks = ticks;
    sampler->caller_ticks = caller_ticks;
    sampler->caller_inner_ticks = caller->inner_ticks;
    sampler->has_paused = false;
}

static bool is_open(const struct thread *thread, const struct path *path)
{
    const struct path *open = thread->top;
    while (open != path && open->node)
        open = open->below;
    return open == path;
}

void sampling_end_gaps(struct thread *thread)
{
    for (struct sampler *sampler = thread->paths.budget.newest; sampler; sampler = sampler->next) {
        const struct path *caller = sampler->caller;
        if (!calls_in_gap(sampler))
            continue;
        uint64_t ticks =
            is_open(thread, caller) ? ticks_in_open(caller, clock_ticks()) : caller->node->ticks;
        struct gap gap = describe_gap(sampler, clock_between(sampler->caller_ticks, ticks),
                                      caller->inner_ticks - sampler->caller_inner_ticks);
        if (gap.excess)
            give_ticks(sampler, stalls_add(&sampler->stalls, gap));
        sampler->has_paused = true;
    }
}

/* One call in so many is to be timed. */
static uint64_t period_of(const struct sampler *sampler, const struct path *path,
                          const struct budget *budget, const struct nvgen_throttle *throttle)
{
    uint64_t longest = MIN(sampler->timed / SAMPLES_PER_STEP, LONGEST_PERIOD);
    if (!throttle->by_cost)
        return sampler->timed >= throttle->calls &&
                       clock_to_ns(sampler->mean_ticks) < throttle->mean_ns &&
                       clock_to_ns(sampler->timed_ticks / sampler->timed) < throttle->mean_ns
                   ? MAX(longest, 2)
                   : 1;
    if (sampler->mean_ticks > BUDGET * costs_of_call(path) ||
        sampler->timed * budget->spacing <= clock_between(budget->started, sampler->ended))
        return 1;
    return MIN(budget->spacing / (sampler->mean_interval + 1) + 1, longest);
}

/* A number below the limit, from a linear congruential generator with Knuth's constants. */
static uint64_t draw(struct budget *budget, uint64_t limit)
{
    budget->random = budget->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (budget->random >> 32) * limit >> 32;
}

/* True if the next calls have a pass. */
static bool sample(struct thread *thread, struct path *path, uint32_t *number,
                   const struct nvgen_throttle *throttle)
{
    if (!path->sampler && !(path->sampler = sampler_for(thread, path, number_of(number))))
        return false;
    struct sampler *sampler = path->sampler;
    uint64_t pulse = LOAD(*file_pulse());
    uint64_t unused = pulse == sampler->pass.seen_pulse ? 0 : (uint64_t)MAX(sampler->pass.left, 0);
    sampler->pass.left = 0;
    add_sample(sampler, path);
    uint64_t period = period_of(sampler, path, &thread->paths.budget, throttle);
    if (period < 2 || coldness_is_measuring(&sampler->coldness) || !thread->paths.owner ||
        !costs_extra_of(&thread->paths, path))
        return false;
    sampler->extra = path->extra;
    sampler->counted = path->extra->counted;
    sampler->pass.counted = &path->extra->counted;
    sampler->pass.last_counted = &thread->paths.owner->last_counted;
    sampler->pass.node = path->extra->node;
    sampler->pass.pulse = file_pulse();
    sampler->pass.seen_pulse = pulse;
    SIGNAL_FENCE(); /* a signal handler may jump out of this */
    if (unused) {
        sampler->pass.left = (int64_t)unused - 1;
        return true;
    }
    sampler->pass.left = (int64_t)draw(&thread->paths.budget, 2 * period - 1);
    thread->paths.budget.counted_ticks += costs_of_counting(path, (uint64_t)sampler->pass.left);
    return true;
}

/* The rehearsal has no sampler, so that work is timed here, now and then. A long reading means that
 * the thread was interrupted. */
static void charge_sampling(struct thread *thread, struct path *path)
{
    uint64_t ticks = clock_between(path->node->latest, clock_ticks());
    ticks = clock_between(costs_inside(path), MIN(ticks, LONGEST_READING * costs_of_call(path)));
    uint64_t ns = clock_to_ns(SAMPLES_PER_READING * ticks);
    thread->paths.budget.opening_ns += ns;
    if (costs_extra_of(&thread->paths, path))
        path->extra->opening_ns += ns;
}

/* Out of line, so that the pop of a range that is not throttled saves few registers. */
__attribute__((noinline)) static const nvgen_innermost *
after_call(struct thread *thread, struct path *path, uint32_t *number,
           const struct nvgen_throttle *throttle)
{
    if (thread->top != path->parent || !path->offset || !begin(0))
        return NULL;
    struct budget *budget = &thread->paths.budget;
    bool is_watched = path->sampler || !throttle->by_cost ||
                      (budget->spacing && path->node->ended >= SAMPLES_PER_STEP);
    bool has_pass = is_watched && sample(thread, path, number, throttle);
    if (has_pass && timeline_wanted)
        extras_watch(thread, path, &path->sampler->pass);
    if (is_watched && ++budget->samples % SAMPLES_PER_READING == 0)
        charge_sampling(thread, path);
    if (budget->calls >= BALANCE_CALLS)
        balance(budget, path);
    end();
    return has_pass ? &own()->innermost : NULL;
}

const nvgen_innermost *sampling_pop(void *domain, uint32_t *number,
                                    const struct nvgen_throttle *throttle)
{
    struct thread *thread = own()->self;
    struct path *path = thread ? thread->top : NULL;
    bool is_plain = path && path->domain == domain && path->origin == BEGAN_HERE;
    event_pop(domain, CALLER);
    if (UNLIKELY(!is_plain))
        return NULL;
    thread->top->inner_ticks += path->last_call->ticks;
    struct budget *budget = &thread->paths.budget;
    if (LIKELY(++budget->calls < BALANCE_CALLS && !budget->spacing && !path->sampler &&
               throttle->by_cost))
        return NULL;
    return after_call(thread, path, number, throttle);
}
