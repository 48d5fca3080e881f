/* Measures how much longer a timed call seems when the calls before it were only counted. */
#ifndef NVGEN_COLDNESS_H
#define NVGEN_COLDNESS_H

#include <stdbool.h>
#include <stdint.h>

/* What one sampler knows of that. All times are in ticks. */
struct coldness {
    /* The bursts' mean result, which chance can make negative; and that of the burst under way.
     * Both are multiplied by the number of its warm calls. */
    int64_t mean, result;
    uint64_t counted;   /* calls since the last burst */
    unsigned bursts;    /* that have ended */
    unsigned left;      /* calls of the burst under way */
    unsigned cold_left; /* timed calls until the processor is taken to be warm again */
};

/* Takes note of a timed call that came after so many counted ones. `cost` is that of a recorded
 * call. Gives how much of the call's time was nvgen's, beyond what the rehearsal has found. */
int64_t coldness_add(struct coldness *coldness, uint64_t ticks, uint64_t counted, uint64_t cost);

/* Whether the next call must be timed too. */
static inline bool coldness_is_measuring(const struct coldness *coldness)
{
    return coldness->left;
}

#endif
