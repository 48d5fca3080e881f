/* timed call|clock COUNT THREADS: prints the nanoseconds that one call takes on each thread, alone
 * or between two reads of the clock.
 * timed start NANOSECONDS 1: prints the milliseconds from that Unix time until a call has returned.
 */
#include "work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long count;

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

#ifdef __x86_64__
#define READ_CLOCK() __builtin_ia32_rdtsc()
#else
#define READ_CLOCK() now(CLOCK_MONOTONIC)
#endif

static void *call(void *none)
{
    for (long i = 0; i < count; i++)
        work_one(i);
    return none;
}

static void *call_between_reads(void *none)
{
    for (long i = 0; i < count; i++) {
        volatile double ticks = (double)READ_CLOCK();
        work_one(i);
        ticks = (double)READ_CLOCK() - ticks;
    }
    return none;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    count = strtol(argv[2], NULL, 10);
    work_one(0);
    if (strcmp(argv[1], "start") == 0)
        return printf("%f\n", (now(CLOCK_REALTIME) - (double)count) / 1e6) < 0;
    void *(*loop)(void *) = strcmp(argv[1], "call") == 0 ? call : call_between_reads;
    pthread_t other = 0;
    double start = now(CLOCK_MONOTONIC);
    if (*argv[3] == '2')
        pthread_create(&other, NULL, loop, NULL);
    loop(NULL);
    if (other)
        pthread_join(other, NULL);
    return printf("%f\n", (now(CLOCK_MONOTONIC) - start) / (double)count) < 0;
}
