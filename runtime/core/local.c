#include "core/local.h"

#include <errno.h>
#include <signal.h>

/* The tool's frames, or a signal's, are seldom more. */
enum { NEAR = 64 * 1024 };

uintptr_t nvgen_local_offset;

/* sigaltstack may be wrapped. */
static stack_t signal_stack(uintptr_t *busy)
{
    uintptr_t was_busy = *busy;
    stack_t stack = {.ss_flags = SS_DISABLE};
    *busy = BUSY_PINNED;
    SIGNAL_FENCE();
    int saved = errno;
    sigaltstack(NULL, &stack);
    errno = saved;
    SIGNAL_FENCE();
    *busy = was_busy;
    return stack;
}

bool nvgen_on_signal_stack(uintptr_t *busy)
{
    return signal_stack(busy).ss_flags & SS_ONSTACK;
}

bool nvgen_was_jumped_out_of(uintptr_t *busy, uintptr_t position)
{
    if (*busy >= BUSY_FORKING || (position < *busy && *busy - position < NEAR))
        return false;
    stack_t stack = signal_stack(busy);
    return !(stack.ss_flags & SS_ONSTACK) &&
           (position >= *busy || *busy - (uintptr_t)stack.ss_sp < stack.ss_size);
}
