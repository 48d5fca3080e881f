/* signals jump|level tool|steps WAY: a handler interrupts a call at each point in turn, and jumps
 * out or switches ranges off. A call with a leaf inside follows each. Prints how many there were.
 *
 * The points are the tool's events, with SPY_CALLS=on_event; or the instructions, by x86-64's trap
 * flag. */
#include "ways.h"

#include <nvgen.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

/* Reaching a point takes a trap for each before it, so those of a long call are thinned out. */
enum { TRAP_FLAG = 0x100, EXHAUSTIVE = 100 };

static bool jumps, steps;
static volatile int countdown;
static sigjmp_buf back;

static void interrupt(int number)
{
    if (jumps)
        siglongjmp(back, 1);
    nvgen_set_level(NVGEN_LEVEL_NONE);
}

int on_event(int unused)
{
    return countdown && !--countdown ? raise(SIGUSR1) : 0;
}

#ifdef __x86_64__
static void on_step(int number, siginfo_t *details, void *interrupted)
{
    ucontext_t *context = interrupted;
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    bool is_point = countdown && !sigismember(&context->uc_sigmask, SIGUSR1);
    if (is_point)
        countdown--;
    *flags = countdown ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    if (is_point && !countdown)
        interrupt(number);
}

static void start_stepping(void)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    sigaction(SIGUSR2, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    raise(SIGUSR2);
}
#else
static void start_stepping(void) {}
#endif

/* False if the call has fewer points. */
static bool interrupt_at(const struct way *way, int point)
{
    nvgen_set_level(NVGEN_LEVEL_API);
    call(way, nothing);
    if (!sigsetjmp(back, 1)) {
        countdown = point;
        if (steps)
            start_stepping();
        call(way, nothing);
        if (__atomic_exchange_n(&countdown, 0, __ATOMIC_RELAXED))
            return false;
    }
    call(way, way->leaf);
    return true;
}

int main(int count, char **arguments)
{
    const struct way *way = find_way(arguments[3]);
    jumps = strcmp(arguments[1], "jump") == 0;
    steps = strcmp(arguments[2], "steps") == 0;
    signal(SIGUSR1, interrupt);
    int times = 0;
    for (int point = 1; interrupt_at(way, point); point += 1 + point / EXHAUSTIVE)
        times++;
    printf("%d\n", times);
    return 0;
}
