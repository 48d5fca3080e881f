/* Makes one range of a C++ call that passes through several of its function's symbols, as when one
 * variant of a constructor calls another, or an adjustor leads to an override. The frame of such a
 * call has a subject, by which the thunk knows the call when it comes again. */
#ifndef NVGEN_THUNK_SUBJECTS_H
#define NVGEN_THUNK_SUBJECTS_H

#include "entry/thunk_expressions.h"

/* A call as it arrives at the thunk. */
struct nvgen_arrival {
    uintptr_t *stack;
    const void *caller; /* never in one of the thunk's own stubs */
    struct nvgen_registers *arguments;
    uintptr_t wide;     /* KEY_WIDE or 0 */
    uintptr_t tail_key; /* if a function under the thunk jumped here, its stub's key; or 0 */
};

static inline struct nvgen_subject *nvgen_subject_of(const struct nvgen_frame *frame)
{
    return frame->position & BY_THUNK ? (struct nvgen_subject *)frame->place : NULL;
}

/* Gives the top frame, which was pushed for this call, its subject if it needs one. */
void nvgen_subject_note(struct nvgen_thread *thread, const struct nvgen_parts *parts, nvgen_fn real,
                        const struct nvgen_arrival *call);

/* Whether the innermost range is this very call. If so, its subject moves on to this symbol. */
bool nvgen_subject_continues(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                             nvgen_fn real, const struct nvgen_arrival *call);

/* For a constructor or a destructor: whether it is throttled and this call has been counted, now or
 * as it came in through another of its symbols. */
bool nvgen_structor_is_counted(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                               const struct nvgen_arrival *call);

#endif
