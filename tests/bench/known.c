/* The synthetic program of truth.sh. With -DLIBRARY it is the functions that it calls; otherwise it
 * calls them in phases, and prints each function's share of its time as "LABEL PERCENT". */
#include <stdio.h>
#include <time.h>

double known_long(long), known_short(long), known_slowing(long), known_uneven(long),
    known_tiny(long);

#ifdef LIBRARY
#define FUNCTION(name)                                                                             \
    double name(long steps)                                                                        \
    {                                                                                              \
        double x = (double)steps;                                                                  \
        while (steps--)                                                                            \
            x = x * 0.999 + 1;                                                                     \
        return x;                                                                                  \
    }

FUNCTION(known_long)
FUNCTION(known_short)
FUNCTION(known_slowing)
FUNCTION(known_uneven)
FUNCTION(known_tiny)
#else
enum { ROUNDS = 10 };
enum { LONG, SHORT, SLOWING, UNEVEN, TINY, PHASES };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void run_phase(int phase, int round)
{
    if (phase == LONG)
        known_long(20000000);
    for (long i = 0; phase == SHORT && i < 100000; i++)
        known_short(400);
    for (long i = 0; phase == SLOWING && i < (round < ROUNDS - 2 ? 50000 : 100); i++)
        known_slowing(round < ROUNDS - 2 ? 100 : 1000000);
    for (long i = 0; phase == UNEVEN && i < 100000; i++)
        known_uneven(i % 500 ? 100 : 80000);
    for (long i = 0; phase == TINY && i < 200000; i++)
        known_tiny(100);
}

int main(void)
{
    static const char *const names[] = {"long", "short", "slowing", "uneven", "tiny"};
    double seconds[PHASES] = {0}, start = now();
    for (int round = 0; round < ROUNDS; round++)
        for (int phase = 0; phase < PHASES; phase++) {
            double began = now();
            run_phase(phase, round);
            seconds[phase] += now() - began;
        }
    double all = now() - start;
    for (int phase = 0; phase < PHASES; phase++)
        printf("known::%s %f\n", names[phase], 100 * seconds[phase] / all);
    return 0;
}
#endif
