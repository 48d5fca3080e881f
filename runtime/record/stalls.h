/* Finds the time of rare, very long calls among those that were only counted, or its bound. */
#ifndef NVGEN_STALLS_H
#define NVGEN_STALLS_H

#include <stdbool.h>
#include <stdint.h>

enum { STALL_SIZES = 24 };

/* What one sampler knows of them. All times are in ticks. */
struct stalls {
    unsigned streak, streaks; /* of long timed calls in a row, up to the last; and of such rows */
    unsigned claim_size, room_size;
    uint64_t claim; /* what the calls of this streak stand for */
    uint64_t room;  /* how much of that fitted in the gap before the last of them */
    uint64_t uncertain;
    struct stalls_of_size {
        uint64_t stalled, claimed; /* neither has been granted yet */
        uint64_t uncertain;        /* the part of `stalled` that the sample may well have missed */
        uint64_t chances;          /* how many it would have met, were they all calls */
    } of[STALL_SIZES];
};

/* What lay between two timed calls. */
struct gap {
    uint64_t calls;
    uint64_t excess; /* how much longer it was than so many calls usually take */
    uint64_t silent; /* the part of that which no other range accounts for */
};

/* Each of these gives the ticks that the counted calls are granted now. */

/* That gap was far too long. */
uint64_t stalls_add(struct stalls *stalls, struct gap gap);

/* A very long call has been timed after that gap. */
uint64_t stalls_add_long_call(struct stalls *stalls, struct gap gap, uint64_t ticks);

/* Any other call has. */
uint64_t stalls_end_streak(struct stalls *stalls);

#endif
