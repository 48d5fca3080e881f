/* Runs the scenario that its argument names. */
#include "pool.h"

#include <errno.h>
#include <nvgen.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void fields(void)
{
    char text[400] = {0};
    memset(text, 'x', sizeof text - 1);
    memcpy(text + 255, "\xc3\xbc", sizeof "\xc3\xbc");
    struct pool_box box = {3, 4};
    errno = EDOM;
    int first = pool_plan("a", 5000000000, POOL_BACK, box, -2, 0.5F);
    errno = EDOM;
    int second = pool_plan(NULL, 1, POOL_QUICK, box, 2, 2.5F);
    errno = EDOM;
    printf("%d %d %d\n", first, second, pool_plan(text, 1, POOL_FAST, box, 2, 2.5F));
    pool_all((const char *)0x10, box, 1.5, 1);
    printf("%d\n", pool_log(1, 2, 3, 4, 5, 6, 7, 8, -9, "%d", 1));
    printf("%d\n", pool_log(1, 2, 3, 4, 5, 6, 7, 8, 9, "%g", 1.0));
}

static void *release(void *p)
{
    pool_free(p);
    return NULL;
}

static void memory(void)
{
    pthread_t thread;
    void *first = pool_alloc(10), *second = pool_alloc(20);
    pool_free(pool_alloc(0));
    first = pool_grow(first, 50);
    pthread_create(&thread, NULL, release, first);
    pthread_join(thread, NULL);
    nvgen_set_level(NVGEN_LEVEL_NONE);
    pool_free(second);
}

static void submit_five(void)
{
    int ticket;
    pool_submit(&ticket, 5);
}

static void jobs(void)
{
    int tickets[4];
    for (int i = 0; i < 4; i++)
        pool_submit(&tickets[i], i - 1);
    pool_wait(tickets, 4, 2);
    pool_wait(tickets, 4, -1);
    submit_five();
    pool_finish(5, submit_five); /* the key has a new span by the time it returns */
    pool_count(0);
    pool_wait((int[]){5}, 1, -1);
}

static void *churn(void *unused)
{
    for (int i = 0; i < 2000; i++)
        pool_free(pool_grow(pool_alloc(16), 32));
    return unused;
}

static void threads(void)
{
    pthread_t all[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, churn, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    (*name == 'f' ? fields : *name == 'm' ? memory : *name == 'j' ? jobs : threads)();
    return 0;
}
