#include "clock.h"

#include "core/support.h"
#include "trace_format.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#endif

/* Enough for 0.1%, which a process that is killed early has to make do with. */
enum { SHORTEST_MEASUREMENT_NS = 100000, READINGS = 5 };

struct reading {
    uint64_t ticks, ns;
};

bool clock_has_counter;
static struct reading start;
static uint64_t known = TRACE_NANOSECOND; /* the last good length of a tick */

/* The tightest of a few, since the thread may be preempted between the two clocks. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t best_gap = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = clock_ticks(), ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t gap = clock_ticks() - before;
        if (gap <= best_gap) {
            best_gap = gap;
            best = (struct reading){before + gap / 2, ns};
        }
    }
    return best;
}

#ifdef __x86_64__
/* The processor only promises a steady rate. The kernel has compared the cores and the sockets, and
 * drops a counter that fails from its list. */
static bool kernel_trusts_counter(void)
{
    char list[128] = " ";
    int descriptor = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, list + 1, sizeof list - 2);
    close(descriptor);
    return length > 0 && strstr(list, " tsc ");
}
#endif

void clock_start(void)
{
#ifdef __x86_64__
    enum { POWER_LEAF = 0x80000007, INVARIANT_COUNTER = 1 << 8 };
    unsigned a, b, c, d;
    clock_has_counter = __get_cpuid(POWER_LEAF, &a, &b, &c, &d) && (d & INVARIANT_COUNTER) &&
                        kernel_trusts_counter();
#endif
    start = read_both();
}

static uint64_t measure(void)
{
    if (!clock_has_counter)
        return TRACE_NANOSECOND;
    struct reading now;
    do
        now = read_both();
    while (now.ns - start.ns < SHORTEST_MEASUREMENT_NS);
    uint64_t ns = now.ns - start.ns, ticks = now.ticks - start.ticks;
    for (; ns >= TRACE_NANOSECOND; ns /= 2)
        ticks /= 2;
    return ticks ? ns * TRACE_NANOSECOND / ticks : TRACE_NANOSECOND;
}

/* A machine that is suspended or migrated may reset its counter, or let it run on. */
bool clock_measure(uint64_t *tick_length)
{
    enum { TOLERANCE = 16 }; /* one part in so many */
    static bool is_measured;
    uint64_t length = measure();
    bool agrees = !is_measured || (length > known ? length - known : known - length) <= known / TOLERANCE;
    is_measured = true;
    if (agrees)
        STORE(known, length);
    *tick_length = known;
    return agrees;
}

uint64_t clock_to_ns(uint64_t ticks)
{
    uint64_t length = LOAD(known);
    return ticks / TRACE_NANOSECOND * length + (ticks % TRACE_NANOSECOND * (length >> 8) >> 24);
}

uint64_t clock_to_ticks(uint64_t ns)
{
    return (ns << 16) / ((LOAD(known) >> 16) + 1);
}
