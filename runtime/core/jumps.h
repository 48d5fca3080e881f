/* Ends the ranges that a longjmp leaves, at the moment of the jump. */
#ifndef NVGEN_JUMPS_H
#define NVGEN_JUMPS_H

#include "core/thread.h"

/* From now on every call of longjmp is announced, if this libc's jmp_buf can be read. */
void nvgen_expect_jumps(void);

/* The thread is about to jump to that jmp_buf. */
void nvgen_before_jump(struct nvgen_thread *thread, const void *target);

#endif
