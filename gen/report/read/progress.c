#include "report/read/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 100 };

static long long last;
static bool shown;

void show_progress(const char *activity, uint64_t done, uint64_t all)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long now = time.tv_sec * 1000LL + time.tv_nsec / 1000000;
    if (last && now - last < PAUSE_MILLISECONDS)
        return;
    if (last && all && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\rnvgen: %s, %3.0f%%", activity, 100 * (double)done / (double)all);
        shown = true;
    }
    last = now;
}

void end_progress(void)
{
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
    last = 0;
}
