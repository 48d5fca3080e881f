/* When calls are redirected: as soon as the loader has relocated an object, and before its
 * constructors run. These take the hold themselves, and need a busy thread. */
#ifndef NVGEN_SWEEP_H
#define NVGEN_SWEEP_H

#include "core/thread.h"
#include "loader/stubs.h"

/* The object that holds the address is about to run its constructors. */
void nvgen_sweep(struct nvgen_thread *thread, const void *address);

/* A hook's function is about to be called with those arguments, which this may change. */
void nvgen_run_hook(struct nvgen_thread *thread, const struct nvgen_redirect *hook,
                    uintptr_t *arguments);

/* The thread was busy when objects were loaded, as it is while a tool starts. */
void nvgen_note_unswept(void);

/* The redirect that a lazy slot's call counts under, or null. */
struct nvgen_redirect *nvgen_resolve_lazy(struct nvgen_redirect *lazy);

/* An expression's function has been looked up and put in that record's slot, where it stays until
 * objects come or go. Needs no busy thread. */
void nvgen_note_helper(void);

#endif
