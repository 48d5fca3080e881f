/* Fibers that are suspended inside ranges.
 *
 *   fibers rising|falling|moving [WAY COUNT]...   that many at once, each making CALLS calls
 *   fibers handed [WAY COUNT]...                  one after the other, each ending on a worker
 */
#include "ways.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_SIZE = 32 * 1024, CALLS = 3, MOST = 4000 };

static const struct way *way;
static ucontext_t fibers[MOST], scheduler;
static char *stacks;
static int count, current;
static way_action *job;
static sem_t job_given, job_done;

static void *work(void *unused)
{
    while (sem_wait(&job_given) == 0 && job) {
        job();
        sem_post(&job_done);
    }
    return NULL;
}

static void on_worker(way_action *action)
{
    job = action;
    sem_post(&job_given);
    sem_wait(&job_done);
}

static void yield(void)
{
    swapcontext(&fibers[current], &scheduler);
}

static void resume_all(void)
{
    for (current = 0; current < count; current++)
        swapcontext(&scheduler, &fibers[current]);
}

static void make_fibers(way_action *body, bool falling)
{
    for (int i = 0; i < count; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack.ss_sp = stacks + (size_t)STACK_SIZE * (falling ? count - 1 - i : i);
        fibers[i].uc_stack.ss_size = STACK_SIZE;
        fibers[i].uc_link = &scheduler;
        makecontext(&fibers[i], body, 0);
    }
}

static void one_call(void)
{
    call(way, yield);
}

static void several_calls(void)
{
    for (int i = 0; i < CALLS; i++)
        call(way, yield);
}

/* callgrind gives a count for each stretch between two of these. */
__attribute__((noinline)) void checkpoint(void)
{
    __asm__ volatile("");
}

static void run_together(const char *order)
{
    bool moving = strcmp(order, "moving") == 0;
    make_fibers(several_calls, strcmp(order, "rising") != 0);
    for (int round = 0; round <= CALLS; round++)
        if (moving && round % 2)
            on_worker(resume_all);
        else
            resume_all();
}

static void finish_then_leaf(void)
{
    resume_all();
    way->leaf();
}

static void finish_inside_range(void)
{
    call(way, finish_then_leaf);
}

static void hand_over(int times)
{
    for (count = 1; times; times--) {
        make_fibers(one_call, false);
        resume_all();
        on_worker(finish_inside_range);
    }
}

int main(int argument_count, char **arguments)
{
    pthread_t worker;
    stacks = mmap(NULL, (size_t)STACK_SIZE * MOST, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED || sem_init(&job_given, 0, 0) || sem_init(&job_done, 0, 0) ||
        pthread_create(&worker, NULL, work, NULL))
        return 1;
    for (int i = 2; i + 1 < argument_count; i += 2) {
        way = find_way(arguments[i]);
        count = atoi(arguments[i + 1]);
        if (strcmp(arguments[1], "handed") == 0)
            hand_over(count);
        else
            run_together(arguments[1]);
        checkpoint();
    }
    job = NULL;
    sem_post(&job_given);
    return pthread_join(worker, NULL);
}
