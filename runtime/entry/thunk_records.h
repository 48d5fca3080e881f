/* Keeps a call's replays while it is under the thunk, for the expressions that come after it. A
 * call returns rightly with or without its record.
 *
 * Records are found by position, in one table for all threads, since a fiber may return on another
 * thread. Only the code that runs at a position uses its record, so no lock is needed.
 *
 * A new call may find the record at its position still waiting. The earlier call was then left by a
 * jump or an exception, or its stack was copied away and may come back: nothing tells which. So its
 * replays are dropped, and the record gets the next ticket. The ticket is part of the return stub's
 * key, so a call brings its own back and is not given a later call's record. There are 63 tickets,
 * which are used in turn, because each takes another stub. */
#ifndef NVGEN_THUNK_RECORDS_H
#define NVGEN_THUNK_RECORDS_H

#include "entry/thunk_expressions.h"

struct nvgen_record {
    uintptr_t position; /* 0 while the record is free */
    struct nvgen_record *next;
    uint64_t dropped; /* how often a new call has found it waiting */
    struct nvgen_replays replays;
};

/* Its ticket as the bits of a key, which are never 0. */
uintptr_t nvgen_record_ticket(const struct nvgen_record *record);

/* The record of the call at that position whose stub has that key; or null. */
struct nvgen_record *nvgen_record_of(uintptr_t position, uintptr_t key);

/* An empty record for a new call; null if memory has run out. */
struct nvgen_record *nvgen_record_take(struct nvgen_thread *thread, uintptr_t position);

/* Plays the replays that wait, and frees the record. With no result they are only dropped, and the
 * thread may be null. */
void nvgen_record_finish(struct nvgen_thread *thread, struct nvgen_record *record,
                         const struct nvgen_registers *result);

#endif
