/* Read before each source that is fuzzed, so that the harness can stand in for some functions and
 * put every static variable back between inputs. */
#include <stddef.h>

struct nvgen_arena;

__attribute__((weak)) void *allocate(size_t size);
__attribute__((weak)) void exit_failed(void);
__attribute__((weak)) void *nvgen_allocate(struct nvgen_arena *arena, size_t size);

/* The fuzzers have one thread, and thread-local variables would lie outside the two sections. */
#define _Thread_local

#pragma clang section bss = "fuzzed_bss" data = "fuzzed_data"
