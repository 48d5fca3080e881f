/* A signal arrives under the thunk, and its handler jumps to the thunk again. A backtrace from
 * there must reach main's caller. */
#include "pass.h"

#include <signal.h>
#include <stdint.h>
#include <unwind.h>

static uintptr_t outermost;
static volatile sig_atomic_t reached;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused)
{
    static int frames; /* a wrong rule may lead round in a circle */
    (void)unused;
    reached = _Unwind_GetIP(context) == outermost;
    return reached || ++frames == 100 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static long trace(long value)
{
    _Unwind_Backtrace(visit, 0);
    return value;
}

static void handle(int number)
{
    pass_call(trace, number);
}

static long interrupt(long number)
{
    return raise((int)number);
}

int main(void)
{
    outermost = (uintptr_t)__builtin_return_address(0);
    signal(SIGUSR1, handle);
    pass_call(interrupt, SIGUSR1);
    return !reached;
}
