#include "host/process.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Headers before Linux 5.3 lack the number, which is the same on x86-64 and AArch64. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

const char *find_program(const char *name)
{
    strings directories = split(variable("PATH") ? variable("PATH") : "", ":");
    each (directory, directories) {
        const char *path = path_from(*directory, name);
        if (is_executable(path))
            return path;
    }
    return NULL;
}

int wait_for(pid_t child, struct rusage *usage)
{
    int status;
    while (wait4(child, &status, 0, usage) < 0)
        if (errno != EINTR)
            return STATUS_CANNOT_RUN;
    return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static int start_failure(int cause)
{
    errno = cause;
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* With a `stream`, that alone is kept, and the other is dropped. */
static int spawn(strings command, buffer *output, int stream)
{
    int ends[2] = {-1, STDERR_FILENO};
    if (output && pipe2(ends, O_CLOEXEC) != 0)
        return start_failure(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int messages = !stream && are_diagnostics_held() ? memfd_create("messages", MFD_CLOEXEC) : -1;
    if (messages >= 0)
        posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream ? stream : STDOUT_FILENO);
    if (stream)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO + STDERR_FILENO - stream,
                                         "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int cause = posix_spawnp(&child, command.items[0], &actions, NULL, (char *const *)command.items,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    if (output) {
        close(ends[1]);
        char bytes[4096];
        for (ssize_t size; (size = read(ends[0], bytes, sizeof bytes)) > 0;)
            append_bytes(output, bytes, (size_t)size);
        close(ends[0]);
    }
    int status = cause ? 0 : wait_for(child, NULL);
    if (messages >= 0)
        relay(text_of(drain_file(messages)));
    errno = 0;
    return cause ? start_failure(cause) : status;
}

int run_tool(strings command, buffer *output)
{
    return spawn(command, output, 0);
}

const char *ask_tool(strings command, int stream)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map answers;
    pthread_mutex_lock(&lock);
    void **slot = map_slot(&answers, join(command, "\x1F"));
    if (!*slot) {
        buffer output = {0};
        if (spawn(command, &output, stream) != 0)
            output.count = 0;
        while (output.count && output.items[output.count - 1] == '\n')
            output.count--;
        *slot = copy_bytes(text_of(output), output.count);
    }
    const char *answer = *slot;
    pthread_mutex_unlock(&lock);
    return answer;
}

int become_command(strings command)
{
    fflush(NULL);
    execvp(command.items[0], (char *const *)command.items);
    int cause = errno;
    bool is_here = !strchr(command.items[0], '/') && is_file(command.items[0]);
    error("cannot run '%s': %s%s", command.items[0], strerror(cause),
          is_here ? format("; for the file here, write ./%s", command.items[0]) : "");
    return start_failure(cause);
}

static volatile pid_t running;
static volatile sig_atomic_t was_terminated;

/* What the terminal sends reaches the command by itself. */
static void pass_on(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    was_terminated |= signal_number == SIGTERM;
    if (info->si_code != SI_KERNEL && running > 0)
        kill(running, signal_number);
    errno = saved;
}

/* Until the child has ended. Without a descriptor for it, that is noticed late. */
static void watch_until_end(pid_t child, watch_function *watch, void *data)
{
    enum { PAUSE_MILLISECONDS = 50 };
    struct pollfd end = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN, 0};
    for (siginfo_t info = {0}; !info.si_pid;) {
        bool timed_out =
            poll(&end, 1, end.fd < 0 ? PAUSE_MILLISECONDS / 5 : PAUSE_MILLISECONDS) == 0;
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 && errno != EINTR)
            break;
        if (watch && timed_out && !info.si_pid)
            watch(data, child);
    }
    if (end.fd >= 0)
        close(end.fd);
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct outcome run_command(strings command, watch_function *watch, void *data)
{
    static const int passed[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t all, before;
    sigfillset(&all);
    int failed[2]; /* closes on exec, and carries a byte if that fails */
    if (pipe2(failed, O_CLOEXEC) != 0) {
        error("cannot make a pipe: %s", strerror(errno));
        return (struct outcome){.status = STATUS_CANNOT_RUN};
    }
    sigprocmask(SIG_BLOCK, &all, &before);
    fflush(NULL);
    uint64_t start_ns = now_ns();
    pid_t child = fork();
    if (child < 0) {
        error("cannot start a process: %s", strerror(errno));
        sigprocmask(SIG_SETMASK, &before, NULL);
        close(failed[0]);
        close(failed[1]);
        return (struct outcome){.status = STATUS_CANNOT_RUN};
    }
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        int status = become_command(command);
        _exit(write(failed[1], "", 1) == 1 ? status : STATUS_CANNOT_RUN);
    }

    running = child;
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction earlier[COUNT(passed)];
    for (size_t i = 0; i < COUNT(passed); i++)
        sigaction(passed[i], &passing, &earlier[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(failed[1]);
    char byte;
    struct outcome outcome = {.started = read(failed[0], &byte, 1) == 0, .pid = child};
    close(failed[0]);
    watch_until_end(child, watch, data);
    outcome.wall_ns = now_ns() - start_ns;
    outcome.was_terminated = was_terminated;
    struct rusage usage = {0};
    outcome.status = wait_for(child, &usage);
    outcome.peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
    running = 0;
    for (size_t i = 0; i < COUNT(passed); i++)
        sigaction(passed[i], &earlier[i], NULL);
    return outcome;
}
