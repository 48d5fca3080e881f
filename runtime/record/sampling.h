/* Chooses which calls of a throttled range are timed, and estimates the time of the others. */
#ifndef NVGEN_SAMPLING_H
#define NVGEN_SAMPLING_H

#include "core/recorder.h"

/* What a thread may still spend on recording. Times are in ticks, unless they say ns. */
struct budget {
    unsigned calls;         /* recorded since it was last balanced */
    unsigned samplers;      /* of its paths */
    uint64_t opening_ns;    /* of the expressions and the sampling of those calls */
    uint64_t counted_ticks; /* of the calls that have got a pass meanwhile */
    unsigned samples;
    uint64_t balanced; /* when that was; 0 at first */
    uint64_t started;  /* the thread's first event */
    uint64_t credit;
    uint64_t spacing; /* to keep between the timed calls of one sampler; 0 if there is no need */
    uint64_t random;
    struct sampler *newest; /* of its samplers */
};

/* `pop` of struct nvgen_services. */
const nvgen_innermost *sampling_pop(void *domain, uint32_t *number,
                                    const struct nvgen_throttle *throttle);

/* The calling thread is ending, so no timed call will follow its last counted ones. */
struct thread;
void sampling_end_gaps(struct thread *thread);

#endif
