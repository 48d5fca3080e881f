/* Times beginning and ending a unique range under a key, with few open and with many, and on one
 * thread and two. Each figure is the best of a few rounds. */
#include <nvgen.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { PAIRS = 1000000, ROUNDS = 5 };

static void *cycle(void *first_key)
{
    for (uintptr_t key = (uintptr_t)first_key; key < (uintptr_t)first_key + PAIRS; key++) {
        NVGEN_START("bench", NVGEN_LEVEL_API, "span", key);
        NVGEN_END(key);
    }
    return NULL;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double time_pair(int open, int threads)
{
    double best = 1e9;
    for (int key = 0; key < open; key++)
        NVGEN_START("bench", NVGEN_LEVEL_API, "span", key);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t all[2];
        double start = seconds();
        for (int i = 0; i < threads; i++)
            pthread_create(&all[i], NULL, cycle, (void *)(uintptr_t)((i + 1) * 2 * PAIRS));
        for (int i = 0; i < threads; i++)
            pthread_join(all[i], NULL);
        double taken = (seconds() - start) * 1e9 / PAIRS;
        best = taken < best ? taken : best;
    }
    return best;
}

int main(void)
{
    double few = time_pair(10, 1), parallel = time_pair(10, 2), many = time_pair(1000000, 1);
    puts("| a start and an end, idle tool | ns | ratio |\n|---|--:|--:|");
    printf("| 10 open | %.0f | 1.00 |\n", few);
    printf("| 10 open, on each of two threads | %.0f | %.2f |\n", parallel, parallel / few);
    printf("| 1,000,000 open | %.0f | %.2f |\n", many, many / few);
    return 0;
}
