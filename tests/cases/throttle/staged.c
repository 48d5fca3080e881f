/* staged STEP...: takes those steps inside k_around, by a clock of its own that the recorder must
 * use too. Each thread has its own time, and a read of the clock takes READ_NS.
 *
 *   leaf|other|top CALLS NS   calls that function
 *   rare CALLS NS             calls k_leaf, and 1 call in 1,000 takes 1,000 times as long
 *   slow CALLS NS             calls k_leaf, which also waits until `nvgen run` looks at the process
 *   lone CALLS NS             calls k_leaf with that time, each time after LONE_AFTER short calls
 *   rest CALLS NS             the same, but passes that time itself
 *   cold 1 NS                 from now on, k_leaf takes that much longer if it is timed and the
 *                             call before it was not, as on a processor that mispredicts
 *   many CALLS NS             calls each of many_functions so many times, in turn
 *   own 1 NS                  passes the time itself
 *   threads|fork CALLS NS     calls k_leaf here, and meanwhile in two threads or in a child
 *   tasks CALLS NS            calls k_leaf so many times in each of 200 threads, one after another
 *   stop 1 SIGNAL             raises that signal inside k_leaf
 *   kill 0 0                  sends itself SIGKILL
 *   load 0 0                  opens libplugin.so, and waits 5 s for its table */
#define _GNU_SOURCE
#include "../../../runtime/record/trace_format.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SECOND = 1000000000, READ_NS = 25, LONE_AFTER = 20000, SHORT_NS = 100 };

void k_leaf(long), k_other(long), top_call(long), k_around(void (*)(void)), many_functions(long);

static __thread long time_ns = SECOND;
static __thread long reads, reads_before; /* of the clock: so far, and before the last k_leaf */
static __thread bool was_timed;
static char **step;
static long calls, ns, wait_ns, cold_ns;
static bool is_slow;

static uint64_t last_look(void)
{
    glob_t files;
    struct trace_header header;
    if (glob("nvgen.trace/*" TRACE_SUFFIX, 0, NULL, &files))
        abort();
    int file = open(files.gl_pathv[0], O_RDONLY);
    if (file < 0 || read(file, &header, sizeof header) != sizeof header)
        abort();
    close(file);
    globfree(&files);
    return header.exit_ticks;
}

static void wait_for_look(void)
{
    for (uint64_t before = last_look(); last_look() == before;)
        usleep(1000);
}

void pass_time(long passed)
{
    if (is_slow)
        wait_for_look();
    if (passed < 0)
        kill(getpid(), (int)-passed);
    else
        time_ns += passed;
    bool is_timed = reads > reads_before;
    time_ns += is_timed && !was_timed ? cold_ns : 0;
    was_timed = is_timed;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    reads++;
    time_ns += READ_NS;
    *now = (struct timespec){time_ns / SECOND, time_ns % SECOND};
    return 0;
}

/* Without the kernel's word for it, the recorder does not use the processor's counter. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return strstr(path, "clocksource") ? -1 : openat(AT_FDCWD, path, flags, mode);
}

/* The runtime calls this once it has sent its request for a table. */
int shutdown(int socket, int how)
{
    time_ns += wait_ns;
    wait_ns = 0;
    return (int)syscall(SYS_shutdown, socket, how);
}

static void *call_leaf(void *none)
{
    for (long i = 0; i < calls; i++) {
        reads_before = reads;
        k_leaf(ns);
    }
    return none;
}

static void in_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, call_leaf, NULL);
    call_leaf(NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void in_tasks(void)
{
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, call_leaf, NULL);
        pthread_join(thread, NULL);
    }
}

static void in_child(void)
{
    pid_t child = fork();
    call_leaf(NULL);
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
}

static void after_short_calls(bool is_in_leaf)
{
    for (long i = 0; i < calls; i++) {
        for (int j = 0; j < LONE_AFTER; j++)
            k_leaf(SHORT_NS);
        if (is_in_leaf)
            k_leaf(ns);
        else
            pass_time(ns);
    }
}

static int is(const char *name)
{
    return strcmp(*step, name) == 0;
}

static void take_step(void)
{
    if (is("leaf")) {
        call_leaf(NULL);
    } else if (is("slow")) {
        is_slow = true;
        call_leaf(NULL);
        is_slow = false;
    } else if (is("other")) {
        for (long i = 0; i < calls; i++)
            k_other(ns);
    } else if (is("top")) {
        for (long i = 0; i < calls; i++)
            top_call(ns);
    } else if (is("rare")) {
        for (long i = 0; i < calls; i++)
            k_leaf(i % 1000 ? ns : 1000 * ns);
    } else if (is("lone") || is("rest")) {
        after_short_calls(is("lone"));
    } else if (is("cold")) {
        cold_ns = ns;
    } else if (is("many")) {
        for (long i = 0; i < calls; i++)
            many_functions(ns);
    } else if (is("own")) {
        pass_time(ns);
    } else if (is("threads")) {
        in_threads();
    } else if (is("fork")) {
        in_child();
    } else if (is("tasks")) {
        in_tasks();
    } else if (is("stop")) {
        k_leaf(-ns);
    } else if (is("kill")) {
        raise(SIGKILL);
    } else {
        wait_ns = 5L * SECOND;
        if (!dlopen("./libplugin.so", RTLD_NOW))
            abort();
    }
}

static void take_steps(void)
{
    for (; *step; step += 3) {
        calls = strtol(step[1], NULL, 10);
        ns = strtol(step[2], NULL, 10);
        take_step();
    }
}

int main(int count, char **arguments)
{
    (void)count;
    step = arguments + 1;
    k_around(take_steps);
}
