#include "host/process.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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

static bool ignored_children;

void prepare_for_children(void)
{
    ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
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

/* Runs a helper. With a `stream`, only that descriptor's output is kept, and the other's is
 * dropped. */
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
    if (ignored_children)
        signal(SIGCHLD, SIG_IGN);
    execvp(command.items[0], (char *const *)command.items);
    int cause = errno;
    bool is_here = !strchr(command.items[0], '/') && is_file(command.items[0]);
    error("cannot run '%s': %s%s", command.items[0], strerror(cause),
          is_here ? format("; for the file here, write ./%s", command.items[0]) : "");
    return start_failure(cause);
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t unix_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}
