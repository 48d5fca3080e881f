/* Expressions for calls that the thunk forwards. The generated code has a function with the real
 * one's parameters, which is called with the same registers and stack before and after it. */
#ifndef NVGEN_REPLAY_H
#define NVGEN_REPLAY_H

#include "call.h"

typedef float nvgen_vector __attribute__((vector_size(16)));

/* The argument or result registers, as the thunk saved them. */
struct nvgen_registers {
    uintptr_t *general;
    nvgen_vector *vectors;
};

/* The calls that wait for one return; more than one where they jumped to each other. */
struct nvgen_replays {
    struct nvgen_recording *waiting, *spare;
};

/* For a busy thread. Opens the call's frame. */
void nvgen_replay_before(struct nvgen_replays *replays, const struct nvgen_parts *parts,
                         struct nvgen_registers arguments, const uintptr_t *stack,
                         uintptr_t position);

/* For a busy thread. With no result, the calls never returned, and are only forgotten. */
void nvgen_replay_after(struct nvgen_replays *replays, const struct nvgen_registers *result);

/* What the adjustor of that name adds to `this`. With a null object, 0 unless the name alone tells.
 */
intptr_t nvgen_adjustment(const struct nvgen_about *about, const char *object);

#endif
