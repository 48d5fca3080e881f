/* What the runtime does before a call of dlopen, dlmopen, dlsym, dlclose or ffi_call. The hook then
 * jumps to the function, so the loader sees the true caller. */
#ifndef NVGEN_HOOKS_H
#define NVGEN_HOOKS_H

#include "core/thread.h"
#include "loader/stubs.h"

/* A hook's function is about to be called with those arguments, which this may change. Needs a busy
 * thread. */
void nvgen_run_hook(struct nvgen_thread *thread, const struct nvgen_redirect *hook,
                    uintptr_t *arguments);

#endif
