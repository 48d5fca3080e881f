/* How typed wrappers and the thunk's replays enter the steps of nvgen_call.h. Only a generated file
 * of wrappers includes it. */
#ifndef NVGEN_WRAP_CALL_H
#define NVGEN_WRAP_CALL_H

#include "nvgen_call.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

/* A user's expressions need not be clean under these, nor use every parameter. */
#ifndef NVGEN_RUNTIME
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wmissing-noreturn"
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A typed wrapper has entered where these are true. The second also ends the call's range; for a
 * function with no spans, nvgen_leave is enough. */
NVGEN_DIRECT int nvgen_before(struct nvgen_call *nvgen_call, struct nvgen_site *nvgen_site,
                              struct nvgen_extras *nvgen_extras, void *nvgen_position);
NVGEN_DIRECT int nvgen_after(struct nvgen_call *nvgen_call);

#ifdef NVGEN_DISABLE
#define NVGEN_BEFORE(id, extras) 0
#define NVGEN_AFTER() 0
#else
#define NVGEN_BEFORE(id, extras)                                                                   \
    (NVGEN_RUNTIME_FILLS(nvgen_call),                                                              \
     nvgen_before(nvgen_call, &id##__site, &extras, __builtin_dwarf_cfa()))
#define NVGEN_AFTER() nvgen_after(nvgen_call)
#endif

/* The thunk has entered when it calls a replay, before and after the real function. A replay must
 * not make a result or destroy an argument, so where either is a class it leaves through
 * nvgen_replayed. */
struct nvgen_replay {
    struct nvgen_call nvgen_call;
    int nvgen_returned;
    void *nvgen_integer, *nvgen_real, *nvgen_object; /* where a result of each sort is */
};
NVGEN_DIRECT struct nvgen_replay *nvgen_replaying(void);
NVGEN_DIRECT void *nvgen_this(void *nvgen_given);
NVGEN_PUBLIC __attribute__((__noreturn__)) void nvgen_replayed(void);

#ifdef __cplusplus
}
#endif
#endif
