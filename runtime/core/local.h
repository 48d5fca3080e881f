/* Finds the calling thread's `nvgen_local`, which libnvgen and the recorder each define. Its first
 * word is `busy`: 0 outside the library, and inside it the position from which the thread entered.
 *
 * Initial-exec TLS would make a late dlopen fail in a process that has used up its static TLS. So
 * the variable is reached through a TLS descriptor, and the loader places it where it can. */
#ifndef NVGEN_LOCAL_H
#define NVGEN_LOCAL_H

#include "core/support.h"

/* Values of `busy` above every position: no jump can leave these stretches. */
#define BUSY_FORKING (UINTPTR_MAX - 1)
#define BUSY_PINNED UINTPTR_MAX

#if defined(__x86_64__) && defined(__LP64__)

/* Its distance from the thread pointer, once that is known to be the same for all threads; or 0. */
extern uintptr_t nvgen_local_offset __attribute__((visibility("hidden")));
void *nvgen_local_find(void);

/* For fast paths, which test `busy` first. With no offset this gives the thread's control block,
 * whose first word is its own address by the ABI: the thread looks busy, and takes the slow path.
 */
static inline void *nvgen_local_or_busy(void)
{
    uintptr_t address = __atomic_load_n(&nvgen_local_offset, __ATOMIC_RELAXED);
    __asm__("add %%fs:0, %0" : "+r"(address) : : "cc");
    return (void *)address;
}

#define NVGEN_LOCAL_OR_BUSY() nvgen_local_or_busy()
#define NVGEN_LOCAL()                                                                              \
    (LIKELY(__atomic_load_n(&nvgen_local_offset, __ATOMIC_RELAXED)) ? nvgen_local_or_busy()        \
                                                                    : nvgen_local_find())
#else
#define NVGEN_LOCAL_OR_BUSY() (&nvgen_local)
#define NVGEN_LOCAL() (&nvgen_local)
#endif

/* Positions on a signal stack say nothing about the thread's own. */
bool nvgen_on_signal_stack(uintptr_t *busy);

/* Whether a call from `position` shows that a signal handler has left the library by longjmp, and
 * is no re-entry. */
bool nvgen_was_jumped_out_of(uintptr_t *busy, uintptr_t position);

#endif
