/* Each thread leaves one call in its own way, and then its cleanup handler begins and ends span 7.
 * Only that span and span 1 may begin, and span 1 may end only when main says so. */
#include <job.h>
#include <pthread.h>
#include <stdio.h>

enum what { START, STOP, LATE };
static enum what what;
static enum how how;
static int cleaned;

int job_check(enum how how, enum how fatal)
{
    if (how == fatal)
        pthread_exit(0);
    return 0;
}

int job_work(enum how how)
{
    if (how == IS_CANCELLED) {
        pthread_cancel(pthread_self());
        pthread_testcancel();
    }
    return job_check(how, EXITS);
}

static void clean(void *unused)
{
    (void)unused;
    cleaned++;
    if (how == EXITS_IN_FIELD || how == EXITS_IN_KEY)
        return; /* the thread has jumped out of the runtime, and gets no ranges from here */
    job_start(7, RETURNS);
    job_stop(7, RETURNS);
}

static void *work(void *unused)
{
    pthread_cleanup_push(clean, unused);
    if (what == START)
        job_start(2, how);
    if (what == STOP)
        job_stop(1, how);
#if defined(__cplusplus) || defined(WRAPPED)
    if (what == LATE)
        job_late(how);
#endif
    pthread_cleanup_pop(0);
    return 0;
}

static int run(enum what called, enum how left)
{
    pthread_t thread;
    what = called, how = left;
    return pthread_create(&thread, 0, work, 0) == 0 && pthread_join(thread, 0) == 0;
}

int main(void)
{
    job_start(1, RETURNS);
    int threads = run(START, IS_CANCELLED);
    threads += run(START, EXITS);
    threads += run(STOP, IS_CANCELLED);
    threads += run(STOP, EXITS);
    threads += run(START, EXITS_IN_FIELD);
#if defined(__cplusplus) || defined(WRAPPED)
    threads += run(LATE, IS_CANCELLED);
    threads += run(LATE, EXITS_IN_KEY);
#endif
    job_stop(1, RETURNS);
    printf("%d of %d\n", cleaned, threads);
    return 0;
}
