#include "report/read/progress.h"

#include "host/process.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { PAUSE_NS = 100000000 };

static uint64_t last;
static bool shown;

void show_progress(const char *activity, uint64_t done, uint64_t all)
{
    uint64_t now = now_ns();
    if (last && now - last < PAUSE_NS)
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
