#include "run/child.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "run/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* It holds the descriptor for announce_command, the umask, and the blocked signals' numbers. */
#define ANNOUNCEMENT_VARIABLE "NVGEN_ANNOUNCE"

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* The child's end is a signal too, so it is noticed at once. */
static void watch_until_end(pid_t child, watch_function *watch, void *data)
{
    enum { PAUSE_MILLISECONDS = 50, MILLISECOND = 1000000 };
    for (uint64_t last_look = now_ns(); !has_ended(child);) {
        uint64_t waited = (now_ns() - last_look) / MILLISECOND;
        if (waited < PAUSE_MILLISECONDS) {
            forward_signals(PAUSE_MILLISECONDS - (int)waited);
            continue;
        }
        if (watch)
            watch(data, child);
        last_look = now_ns();
    }
}

/* The child waits for a byte on `line`, and answers with one only if it cannot become the command.
 * SIGKILL cannot be sent on, so the kernel is asked to do that. */
static _Noreturn void start_command(strings command, int line, const sigset_t *mask)
{
    char byte;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(line, &byte, 1) != 1)
        _exit(STATUS_CANNOT_RUN);
    sigprocmask(SIG_SETMASK, mask, NULL);
    int status = become_command(command);
    _exit(write(line, "", 1) == 1 ? status : STATUS_CANNOT_RUN);
}

/* A tool still stops with its job, and learns of its children. */
static sigset_t mask_for_tool(void)
{
    static const int open[] = {SIGCHLD, SIGTSTP, SIGTTIN, SIGTTOU};
    sigset_t mask;
    sigfillset(&mask);
    for (size_t i = 0; i < COUNT(open); i++)
        sigdelset(&mask, open[i]);
    return mask;
}

/* `announcements` is -1 unless the child is a tool. */
static struct outcome run_child(strings command, int announcements, watch_function *watch,
                                void *data)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0) {
        error("cannot make a socket: %s", strerror(errno));
        return (struct outcome){.status = STATUS_CANNOT_RUN};
    }
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        close(line[0]);
        sigset_t mask = announcements < 0 ? before : mask_for_tool();
        start_command(command, line[1], &mask);
    }
    close(line[1]);
    if (child < 0) {
        error("cannot start a process: %s", strerror(errno));
        sigprocmask(SIG_SETMASK, &before, NULL);
        close(line[0]);
        return (struct outcome){.status = STATUS_CANNOT_RUN};
    }

    start_forwarding(child, announcements, command);
    uint64_t start_ns = now_ns();
    char byte = 0;
    struct outcome outcome = {.pid = child};
    outcome.started = write(line[0], &byte, 1) == 1 && read(line[0], &byte, 1) == 0;
    close(line[0]);
    watch_until_end(child, watch, data);
    outcome.end_ns = now_ns();
    outcome.wall_ns = outcome.end_ns - start_ns;
    outcome.was_terminated = end_forwarding(&before);
    struct rusage usage = {0};
    outcome.status = wait_for(child, &usage);
    outcome.peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return outcome;
}

struct outcome run_command(strings command, watch_function *watch, void *data)
{
    return run_child(command, -1, watch, data);
}

struct outcome run_through_tool(strings tool)
{
    enum { SPARE = 100 };
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0) {
        error("cannot make a socket: %s", strerror(errno));
        return (struct outcome){.status = STATUS_CANNOT_RUN};
    }
    int inherited = fcntl(ends[1], F_DUPFD, SPARE);
    mode_t mode = umask(0);
    umask(mode);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    buffer text = {0};
    appendf(&text, "%d %u", inherited, mode);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&blocked, number) == 1)
            appendf(&text, " %d", number);
    setenv(ANNOUNCEMENT_VARIABLE, text_of(text), true);
    struct outcome outcome = run_child(tool, ends[0], NULL, NULL);
    close(inherited);
    close(ends[0]);
    close(ends[1]);
    return outcome;
}

void announce_command(void)
{
    if (!variable(ANNOUNCEMENT_VARIABLE))
        return;
    char *at = copy(variable(ANNOUNCEMENT_VARIABLE));
    unsetenv(ANNOUNCEMENT_VARIABLE);
    int line = (int)strtol(at, &at, 10);
    umask((mode_t)strtol(at, &at, 10));
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int number; (number = (int)strtol(at, &at, 10));)
        sigaddset(&blocked, number);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    if (send(line, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL) > 0)
        close(line);
}
