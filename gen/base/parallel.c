#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* One parse of a large library takes a gigabyte, and clang counts on a stack of 8 MB. */
enum { MOST_THREADS = 8, STACK_BYTES = 16 << 20 };

struct queue {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
};

static void *work_off(void *data)
{
    struct queue *queue = data;
    for (size_t index; (index = queue->next++) < queue->count;)
        queue->work(queue->data, index);
    return NULL;
}

size_t processor_count(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable)
                                                             : MOST_THREADS;
}

void in_parallel(size_t count, void (*work)(void *data, size_t index), void *data)
{
    struct queue queue = {.work = work, .data = data, .count = count};
    size_t processors = processor_count();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t helpers[MOST_THREADS - 1];
    size_t started = 0;
    while (started + 1 < count && started + 1 < processors && started + 1 < MOST_THREADS &&
           pthread_create(&helpers[started], &attributes, work_off, &queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    work_off(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}
