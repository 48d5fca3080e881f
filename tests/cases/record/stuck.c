/* Stops for good in the place that its argument names, and then makes the file ready-RANK. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void hang(void)
{
    const char *rank = getenv("SLURM_PROCID");
    char name[32];
    snprintf(name, sizeof name, "ready-%s", rank ? rank : "0");
    FILE *ready = fopen(name, "w");
    if (!ready || fprintf(ready, "%d\n", getpid()) < 0 || fclose(ready) != 0)
        abort();
    sleep(120);
    exit(1);
}

static void *work(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "worker");
    nvtxRangePushA("lock");
    hang();
}

static void *leave(void *unused)
{
    nvtxRangePushA("left");
    return unused;
}

int main(int argc, char **argv)
{
    const char *place = argc > 1 ? argv[1] : "";
    pthread_t thread;
    nvtxRangePushA("setup");
    nvtxRangePop();
    if (strcmp(place, "end") == 0)
        return 0;
    if (strcmp(place, "outside") == 0)
        hang();
    nvtxRangeStartA("request");
    nvtxRangePushA("solve");
    nvtxRangePushA("send");
    nvtxRangePop();
    if (strcmp(place, "threads") == 0) {
        pthread_create(&thread, NULL, leave, NULL);
        pthread_join(thread, NULL);
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    if (strcmp(place, "orphan") == 0 && fork() != 0)
        _exit(0);
    nvtxRangePushA("receive");
    hang();
}
