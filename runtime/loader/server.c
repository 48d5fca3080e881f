#include "loader/server.h"

#include "core/environment.h"
#include "core/run.h"
#include "loader/table_format.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

enum { QUEUE_SIZE = 64 * 1024, LONGEST_MESSAGE = 12 * 1024 };

static struct sockaddr_un address;
static socklen_t address_size;
static char *queue;
static size_t queued;
static bool expects_answer;
static uint64_t program_signals;

void nvgen_server_find(void)
{
    const char *id = nvgen_variable(SERVER_VARIABLE);
    if (id && *id && (queue = nvgen_held_allocate(QUEUE_SIZE)))
        address_size = run_address(id, &address);
}

static bool send_queue(int server)
{
    for (size_t sent = 0; sent < queued;) {
        ssize_t size = send(server, queue + sent, queued - sent, MSG_NOSIGNAL);
        if (size < 0 && errno != EINTR)
            return false;
        sent += size > 0 ? (size_t)size : 0;
    }
    return shutdown(server, SHUT_WR) == 0;
}

void nvgen_server_heed_signals(uint64_t blocked_by_program)
{
    program_signals = blocked_by_program;
}

/* Whether a signal will end the process as soon as the hold lets it through. */
static bool is_doomed(void)
{
    const uint64_t harmless = 1ULL << SIGCHLD | 1ULL << SIGCONT | 1ULL << SIGURG |
                              1ULL << SIGWINCH | 1ULL << SIGTSTP | 1ULL << SIGTTIN |
                              1ULL << SIGTTOU;
    uint64_t spared = program_signals | harmless >> 1;
    sigset_t pending;
    sigpending(&pending);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (!(spared >> (number - 1) & 1) && sigismember(&pending, number) == 1 &&
            sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            return true;
    return false;
}

/* The server answers by closing its end, which takes seconds if it has to compile. */
static void await_answer(int server)
{
    enum { PAUSE_MILLISECONDS = 50 };
    struct pollfd end = {server, POLLIN, 0};
    while (poll(&end, 1, PAUSE_MILLISECONDS) <= 0 && !is_doomed())
        continue;
}

bool nvgen_server_flush(void)
{
    if (!queued)
        return address_size;
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_sent = server >= 0 && connect(server, (struct sockaddr *)&address, address_size) == 0 &&
                   run_peer_is_own_user(server) && send_queue(server);
    if (is_sent && expects_answer)
        await_answer(server);
    if (server >= 0)
        close(server);
    queued = 0;
    expects_answer = false;
    return is_sent;
}

void nvgen_server_send(int kind, ...)
{
    if (!address_size)
        return;
    if (queued + LONGEST_MESSAGE > QUEUE_SIZE)
        nvgen_server_flush();
    size_t end = queued + LONGEST_MESSAGE - 1;
    queue[queued++] = (char)kind;
    va_list parts;
    va_start(parts, kind);
    for (const char *part; (part = va_arg(parts, const char *));)
        while (*part && queued < end)
            queue[queued++] = *part++;
    va_end(parts);
    queue[queued++] = '\0';
    expects_answer |= kind == MESSAGE_TABLE;
}

void nvgen_report_unreached(const char *function, const struct nvgen_loaded *caller,
                            const char *reason)
{
    nvgen_server_send(MESSAGE_UNREACHED, function, "\t", caller->object.path, "\t", reason, NULL);
}
