/* clocked CALLS NS [PERIOD FIRST LONG_NS]: makes calls of NS each, by a clock of its own. Call
 * FIRST takes LONG_NS instead, and so does one in each PERIOD after it. Prints how many times the
 * precise clock was read. With FROZEN in the environment, the coarse clock stands still. */
#include <nvgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SECOND = 1000000000, COARSE_STEP = 4000000 };

static volatile long time_ns = SECOND, precise_reads;
static int is_frozen;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    long ns = time_ns;
    if (clock == CLOCK_MONOTONIC_COARSE)
        ns = is_frozen ? SECOND : ns - ns % COARSE_STEP;
    else
        precise_reads++;
    *now = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

static void call(long ns)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, "call");
    time_ns += ns;
}

int main(int count, char **arguments)
{
    long given[5] = {0};
    for (int i = 1; i < count && i <= 5; i++)
        given[i - 1] = strtol(arguments[i], NULL, 10);
    long calls = given[0], ns = given[1], period = given[2], first = given[3], long_ns = given[4];
    is_frozen = getenv("FROZEN") != NULL;
    for (long i = 0; i < calls; i++)
        call(period && i % period == first ? long_ns : ns);
    printf("%ld\n", precise_reads);
}
