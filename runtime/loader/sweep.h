/* When calls are redirected: as soon as the loader has relocated an object, and before its
 * constructors run. These take the hold themselves, and need a busy thread. */
#ifndef NVGEN_SWEEP_H
#define NVGEN_SWEEP_H

#include "core/thread.h"
#include "loader/stubs.h"

/* The object that holds the address is about to run its constructors. */
void nvgen_sweep(struct nvgen_thread *thread, const void *address);

/* The user is about to call dlopen with those flags, or dlsym with that handle. */
void nvgen_sweep_before_opening(struct nvgen_thread *thread, struct nvgen_loaded *user, int flags);
void nvgen_sweep_before_lookup(struct nvgen_thread *thread, void *handle);

/* The thread was busy when objects were loaded, as it is while a tool starts. */
void nvgen_note_unswept(void);

/* An expression's function has been looked up and put in that record's slot, where it stays until
 * objects come or go. Needs no busy thread. */
void nvgen_note_helper(void);

#endif
