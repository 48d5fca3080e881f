/* The problem. A few very long calls among thousands of short ones defeat a sample: it misses them
 * all, or meets one and multiplies it. Nothing happens when a counted call returns, so nobody sees
 * whether a long time has passed in it or after it.
 *
 * The approach. The time between two timed calls is known. A gap that is far longer than its calls
 * explain is a *stall*, and every long call that was not timed has made one. A long call that was
 * timed has a *claim* to stand for others like it, and that is granted only out of stalls of about
 * its own size. So the counted calls never get time that has not been seen to pass.
 *
 * A stall that nothing claims stays with the caller, and is *uncertain*. Had there been many of one
 * size inside calls, the sample would have met some. So only the first of each size are uncertain,
 * until the sample has had CHANCES to meet one, all of which it misses one time in 20. */
#include "stalls.h"

#include <stddef.h>
#include <sys/param.h>

enum {
    LEAST_SIZE_BITS = 10,
    CHANCES = 3,
    ONE_CHANCE = 1 << 16,
    SLOW_STREAK = 32 /* so many long calls in a row are no rare ones */
};

/* Each size is twice the one before. */
static unsigned size_of(uint64_t ticks)
{
    unsigned doublings = 63 - (unsigned)__builtin_clzll(ticks >> LEAST_SIZE_BITS | 1);
    return MIN(doublings, STALL_SIZES - 1);
}

static uint64_t take(struct stalls *stalls, unsigned size, uint64_t most)
{
    struct stalls_of_size *of = &stalls->of[size];
    uint64_t taken = MIN(most, of->stalled);
    of->stalled -= taken;
    if (of->uncertain > of->stalled) {
        stalls->uncertain -= of->uncertain - of->stalled;
        of->uncertain = of->stalled;
    }
    return taken;
}

/* A gap may hold several long calls, so a claim reaches further up than down. A single streak
 * proves nothing: its thread may have been preempted. */
static uint64_t grant(struct stalls *stalls)
{
    static const int reach[] = {0, 1, -1, 2};
    uint64_t granted = 0;
    for (int size = 0; stalls->streaks > 1 && size < STALL_SIZES; size++) {
        uint64_t *claimed = &stalls->of[size].claimed;
        for (size_t i = 0; *claimed && i < sizeof reach / sizeof *reach; i++) {
            int other = MIN(MAX(size + reach[i], 0), STALL_SIZES - 1);
            uint64_t taken = take(stalls, (unsigned)other, *claimed);
            *claimed -= taken;
            granted += taken;
        }
    }
    return granted;
}

uint64_t stalls_add(struct stalls *stalls, struct gap gap)
{
    struct stalls_of_size *of = &stalls->of[size_of(gap.excess)];
    of->stalled += gap.excess;
    if (gap.silent && of->chances < (uint64_t)CHANCES * ONE_CHANCE) {
        of->chances += ONE_CHANCE / (gap.calls + 1);
        of->uncertain += gap.silent;
        stalls->uncertain += gap.silent;
    }
    return grant(stalls);
}

/* A second long call in a row shows that the function has become slow, so the calls just before the
 * first may have been slow too, as far as they fit in their gap. A gap that has more in it than
 * they explain does not tell at which of them that began. */
uint64_t stalls_add_long_call(struct stalls *stalls, struct gap gap, uint64_t ticks)
{
    uint64_t claim = gap.calls * ticks;
    uint64_t granted = stalls->streak++ ? take(stalls, stalls->room_size, stalls->room) : 0;
    stalls->claim = (stalls->streak > 1 ? stalls->claim - granted : 0) + claim;
    stalls->claim_size = size_of(ticks);
    stalls->room = gap.excess > claim + ticks ? claim / 2 : MIN(claim, gap.excess);
    stalls->room_size = size_of(gap.excess);
    return granted;
}

uint64_t stalls_end_streak(struct stalls *stalls)
{
    if (!stalls->streak)
        return 0;
    if (stalls->streak < SLOW_STREAK)
        stalls->of[stalls->claim_size].claimed += stalls->claim;
    stalls->streak = 0;
    stalls->streaks++;
    return grant(stalls);
}
