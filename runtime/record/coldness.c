/* The problem. The rehearsal measures a call that is recorded over and over. A sample comes after
 * calls that took another way, so the processor mispredicts its branches and fetches its code anew.
 * That adds tens of ns to its time, which would then stand for every counted call as well.
 *
 * The approach. Now and then a sample starts a *burst* of timed calls, by whose end the processor
 * is warm. The first call and the last ones are equally random calls of the function, so on average
 * they differ only by nvgen's cold start. Times are cut off at a few costs of a call, at both ends
 * alike, so that the function's own spread does not drown that difference. What is still cold at a
 * burst's end, because other code runs between the calls, stays in the function's time. */
#include "coldness.h"

#include <sys/param.h>

enum {
    BURST_CALLS = 40,
    COLD_CALLS = 12,   /* the first of those, or of any timed calls in a row */
    WARM_CALLS = 16,   /* the last */
    LONGEST = 8,       /* in costs of a call */
    FIRST_PAUSE = 128, /* counted calls before the first burst */
    DOUBLINGS = 6,     /* of that pause */
    SMOOTHING = 8      /* the mean follows so many of the last bursts */
};

static void go_on_with_burst(struct coldness *coldness, int64_t ticks)
{
    if (--coldness->left < WARM_CALLS)
        coldness->result -= ticks;
    if (coldness->left)
        return;
    coldness->bursts++;
    int64_t weight = MIN(coldness->bursts, SMOOTHING);
    coldness->mean += (coldness->result - coldness->mean) / weight;
}

/* A longer gap is more likely to end the pause, just as its sample stands for more calls. */
int64_t coldness_add(struct coldness *coldness, uint64_t ticks, uint64_t counted, uint64_t cost)
{
    int64_t cut = (int64_t)MIN(ticks, LONGEST * cost);
    coldness->counted += counted;
    if (coldness->left) {
        go_on_with_burst(coldness, cut);
    } else if (coldness->counted >= (uint64_t)FIRST_PAUSE << MIN(coldness->bursts, DOUBLINGS)) {
        coldness->counted = 0;
        coldness->left = BURST_CALLS - 1;
        coldness->result = WARM_CALLS * cut;
    }
    if (counted)
        coldness->cold_left = COLD_CALLS;
    if (!coldness->cold_left)
        return 0;
    coldness->cold_left--;
    return MIN(coldness->mean / WARM_CALLS, (int64_t)ticks);
}
