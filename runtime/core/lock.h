/* The lock for first calls and changes of level. A traced call never takes it; spans have their
 * own.
 */
#ifndef NVGEN_LOCK_H
#define NVGEN_LOCK_H

#include "core/recorder.h"
#include "core/support.h"

/* Does the work under the lock, and keeps errno. It may be called anywhere: the thread
 * is busy meanwhile, and no signal handler interrupts it.
 *
 * The work calls the tool and the dynamic loader, which have locks of their own that a waiter may
 * hold. So the wait is bounded, and false means that it ran out. */
bool nvgen_with_lock(void (*work)(void *data), void *data);

/* Once set, the work gets a stack of its own: a tool takes more than a signal stack has. */
extern bool nvgen_lock_wants_stack;

/* For the rest of the work: lets through the signals that have no handler. */
void nvgen_lock_allow_unhandled_signals(void);

/* Zeroed memory that lasts, or null. These need the lock. */
void *nvgen_locked_allocate(size_t size);
extern struct nvgen_arena nvgen_locked_arena;

/* Once the recorder has started: its lock is taken after this one around a fork. */
void nvgen_lock_share_forks(const struct nvgen_fork_hooks *hooks);

#endif
