/* The server is a child of `run` and no relative of the command's, so the program cannot notice it.
 * Each connection gets a process of its own, so one that stalls holds up no other. All of them end
 * when the other end of the lifeline closes, whether `run` has stopped them or has died. */
#include "run/server.h"

#include "base/files.h"
#include "core/run.h"
#include "host/process.h"
#include "loader/table_format.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns false once there is nothing to read and the lifeline has closed. */
static bool wait_for_input(int input, int lifeline)
{
    struct pollfd ends[] = {{input, POLLIN, 0}, {lifeline, POLLIN, 0}};
    while (poll(ends, COUNT(ends), -1) < 0 && errno == EINTR)
        continue;
    return ends[0].revents;
}

/* A last message with no terminator was cut off. */
static strings split_messages(buffer bytes)
{
    strings messages = {0};
    for (const char *at = text_of(bytes), *end = at + bytes.count;
         memchr(at, '\0', (size_t)(end - at)); at += strlen(at) + 1)
        if (*at)
            push(&messages, at);
    return messages;
}

static void answer(const struct tables *tables, int client, struct server server)
{
    enum { KEY_DIGITS = 16 };
    buffer bytes = {0}, kept = {0};
    char piece[4096];
    for (ssize_t size;
         wait_for_input(client, server.lifeline) && (size = read(client, piece, sizeof piece)) > 0;)
        append_bytes(&bytes, piece, (size_t)size);
    strings messages = split_messages(bytes);
    wanted_tables wanted = {0};
    each (message, messages)
        if (**message != MESSAGE_TABLE)
            append_bytes(&kept, *message, strlen(*message) + 1);
        else if (tables && strlen(*message) > 1 + KEY_DIGITS)
            push(&wanted, {*message + 1 + KEY_DIGITS,
                           strtoull(copy_bytes(*message + 1, KEY_DIGITS), NULL, 16)});
    uint64_t began = now_ns();
    strings failures = write_tables(tables, wanted);
    if (wanted.count)
        appendf(&kept, "%c%" PRIu64 " %" PRIu64 "%c", MESSAGE_WAITED, began, now_ns(), '\0');
    each (failure, failures)
        appendf(&kept, "%c%s%c", MESSAGE_NOTE, *failure, '\0');
    _exit(write(server.log, text_of(kept), kept.count) < 0);
}

static _Noreturn void serve(const struct tables *tables, int listener, struct server server)
{
    /* The command may outlive a signal to its group, or to every process of its job. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setpgid(0, 0);
    signal(SIGCHLD, SIG_DFL);
    while (wait_for_input(listener, server.lifeline)) {
        int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (client < 0 && errno != EINTR && errno != ECONNABORTED)
            break;
        if (client >= 0 && run_peer_is_own_user(client) && fork() == 0) {
            close(listener);
            answer(tables, client, server);
        }
        if (client >= 0)
            close(client);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    close(listener);
    while (wait(NULL) > 0)
        continue;
    _exit(0);
}

struct server start_server(const struct tables *tables)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) < 0)
        number = (uint64_t)getpid();
    const char *id = format("server-%016" PRIx64, number);
    struct sockaddr_un address;
    int lifeline[2], listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int log = memfd_create("messages", MFD_CLOEXEC);
    pid_t pid = -1;
    fflush(NULL);
    if (bind(listener, (struct sockaddr *)&address, run_address(id, &address)) == 0 &&
        listen(listener, SOMAXCONN) == 0 && fcntl(log, F_SETFL, O_APPEND) == 0 &&
        pipe2(lifeline, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0) {
        close(lifeline[1]);
        serve(tables, listener, (struct server){0, lifeline[0], log});
    }
    if (pid < 0)
        warning("cannot start a server: %s; libraries that are loaded late may get no range",
                strerror(errno));
    close(listener);
    if (pid < 0)
        return (struct server){0};
    close(lifeline[0]);
    setenv(SERVER_VARIABLE, id, true);
    return (struct server){pid, lifeline[1], log};
}

strings stop_server(struct server server)
{
    strings distinct = {0};
    if (!server.pid)
        return distinct;
    close(server.lifeline);
    wait_for((pid_t)server.pid, NULL);
    strings messages = split_messages(drain_file(server.log));
    struct map seen = {0};
    each (message, messages)
        if (map_add(&seen, *message))
            push(&distinct, *message);
    return distinct;
}
