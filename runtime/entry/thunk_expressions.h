/* Expressions for calls that the thunk forwards. The generated code has a function with the real
 * one's parameters, which is called with the same registers and stack before and after it: a
 * replay. */
#ifndef NVGEN_THUNK_EXPRESSIONS_H
#define NVGEN_THUNK_EXPRESSIONS_H

#include "core/expressions.h"

typedef float nvgen_vector __attribute__((vector_size(16)));

#ifdef __x86_64__
enum { VECTORS = 8, GENERAL = 6, RESULT_ADDRESS = 0 };
#define nvgen_caller(registers, stack) ((const void *)(stack)[-1])
#else
enum { VECTORS = 8, GENERAL = 9, RESULT_ADDRESS = 8 };
#define nvgen_caller(registers, stack) ((registers)->link)
#endif

/* The argument or result registers, as the thunk saved them. */
struct nvgen_registers {
    nvgen_vector vectors[VECTORS];
    uintptr_t general[GENERAL];
    const void *link; /* on AArch64 */
};

/* The calls that wait for one return; more than one where they jumped to each other. */
struct nvgen_replays {
    struct nvgen_saved_call *waiting, *spare;
};

/* For a function with no spans, which has nothing to keep for after the call: evaluates its fields,
 * and opens its range. False if no frame was pushed. */
bool nvgen_replay_once(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                       const struct nvgen_registers *arguments, const uintptr_t *stack,
                       uintptr_t position);

/* Evaluates what comes before the call. Gives the call to open, which is `plain` if memory has run
 * out.
 */
struct nvgen_call *nvgen_replay_before(struct nvgen_thread *thread, struct nvgen_replays *replays,
                                       const struct nvgen_parts *parts,
                                       const struct nvgen_registers *arguments,
                                       const uintptr_t *stack, struct nvgen_call *plain);

/* With no result, the calls never returned, and are only forgotten. */
void nvgen_replay_after(struct nvgen_thread *thread, struct nvgen_replays *replays,
                        const struct nvgen_registers *result);

/* What the adjustor of that name adds to `this`. With a null object, 0 unless the name alone tells.
 */
intptr_t nvgen_adjustment(const struct nvgen_about *about, const char *object);

#endif
