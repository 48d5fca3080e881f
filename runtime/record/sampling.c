/* The problem. Timing a short call costs more than the call. But its first calls say little of its
 * later ones, so a range cannot simply be switched off.
 *
 * The approach. A *sampler* looks after the calls of one label from one path of one thread. After
 * each timed call it gives the runtime a pass for a random number of calls, which are only counted.
 * The next timed call then stands for them. Its place was drawn before its time was known, so the
 * estimate is right on average, whatever the calls are like and however they change. The mean gap
 * grows slowly and never passes LONGEST_PERIOD, so many samples share in any estimate. Calls that
 * are long beside the cost of timing them are all timed.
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

#include "costs.h"
#include "events.h"
#include "file.h"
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
    SMOOTHING = 8         /* a mean follows so many of the last figures */
};

/* What long calls may stand for, and have not been granted yet. */
struct claims {
    unsigned streak;                     /* of long calls in a row, up to the last timed one */
    uint64_t fitting_ticks, other_ticks; /* of that streak */
    bool has_had_one;                    /* an earlier streak */
    uint64_t first_ticks;                /* of that, until there is a second */
};

struct sampler {
    struct nvgen_pass pass;
    struct trace_extra *extra; /* of the last timed call's path, where the pass counts */
    uint64_t counted;          /* its count at that time */
    uint64_t ended, ticks;     /* of that call */
    uint64_t timed, timed_ticks;
    uint64_t mean_ticks, mean_interval;
    struct claims claims;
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
        thread->paths.budget.samplers++;
        STORE(caller->passes->of[number], &sampler->pass);
    }
    return sampler;
}

/* A long call among short ones would stand for a great deal of time, so its claim waits for what
 * comes next. Gives the ticks that are granted now.
 *
 * - If the next call is long too, the calls before it may have been, as far as they fit in the gap.
 * - If many are, the function has become slow, and nothing more was missed.
 * - Otherwise others like it have fallen into other gaps, and it stands for them. But it must have
 *   happened twice: a single one may be a thread that was preempted. */
static uint64_t grant(struct claims *claims, bool is_long, uint64_t ticks, uint64_t fitting_ticks)
{
    uint64_t granted = 0;
    if (is_long) {
        claims->fitting_ticks += fitting_ticks;
        claims->other_ticks += ticks - fitting_ticks;
        if (++claims->streak > 1) {
            granted = claims->fitting_ticks;
            claims->fitting_ticks = 0;
        }
    } else if (claims->streak) {
        if (claims->streak < LONGEST_PERIOD / 2)
            granted = claims->fitting_ticks + claims->other_ticks;
        if (claims->has_had_one)
            granted += claims->first_ticks;
        *claims =
            (struct claims){.has_had_one = true, .first_ticks = claims->has_had_one ? 0 : granted};
        granted -= claims->first_ticks;
    }
    return granted;
}

/* Gives the calls since the last timed one the time of this one; or of that one, if this has other
 * values in its name. `gap` is the time between the two. */
static void estimate(struct sampler *sampler, const struct path *path, uint64_t ticks,
                     uint64_t calls, uint64_t gap)
{
    struct trace_extra *extra = sampler->extra;
    uint64_t each = extra == path->extra ? ticks : sampler->ticks;
    bool is_long = each > BUDGET * costs_of_call(path);
    uint64_t usual = calls * (is_long ? MIN(each, sampler->mean_ticks) : each);
    uint64_t claim = calls * each - usual;
    /* A gap that has more in it than those calls does not tell at which of its calls the function
     * became slow. */
    uint64_t room = clock_between(usual, gap);
    uint64_t fitting = room > claim + each ? claim / 2 : MIN(claim, room);
    extra->estimated_ticks += usual + grant(&sampler->claims, is_long, claim, fitting);
    extra->estimated_calls += calls;
}

static void add_sample(struct sampler *sampler, const struct path *path)
{
    uint64_t ticks = path->last_call->ticks, now = path->node->latest;
    uint64_t calls = sampler->extra ? sampler->extra->counted - sampler->counted : 0;
    uint64_t elapsed = clock_between(sampler->ended, now);
    if (sampler->extra)
        estimate(sampler, path, ticks, calls, clock_between(ticks, elapsed));
    if (sampler->timed++)
        sampler->mean_interval = smoothed(sampler->mean_interval, elapsed / (calls + 1));
    sampler->mean_ticks = smoothed(sampler->mean_ticks, ticks);
    sampler->timed_ticks += ticks;
    sampler->counted += calls;
    sampler->ended = now;
    sampler->ticks = ticks;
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
    if (period < 2 || !thread->paths.owner || !costs_extra_of(&thread->paths, path))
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
    struct budget *budget = &thread->paths.budget;
    if (LIKELY(++budget->calls < BALANCE_CALLS && !budget->spacing && !path->sampler &&
               throttle->by_cost))
        return NULL;
    return after_call(thread, path, number, throttle);
}
