/* A scheduler signals the process that it started, or that process's group, or every process of the
 * job in turn. Only in the first case must nvgen send the signal on, and nothing in a signal says
 * which case it is. Giving the command a group of its own would settle only the second, and would
 * take the terminal from it or from the rest of its pipeline.
 *
 * So the command stays in the group, and a witness stands beside it: an idle process that nobody
 * has reason to single out. What reaches the witness has reached the command. nvgen holds each
 * signal back for a moment, since a sender that goes through the job's processes may come to the
 * witness last, and sends it on unless the witness has had it too. Before that it waits for the
 * witness to answer, so that a busy machine cannot delay the evidence.
 *
 * A command may leave the group, as it does under nsys. A second witness then stands outside. What
 * reaches that one went to every process. What reaches only the first went to the group, and is
 * sent on to the command's group.
 *
 * Among the signals that are held back the kernel's rules apply: two of a kind merge unless they
 * are real-time, and SIGCONT and a stop signal cancel each other. */
#include "run/signals.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_NAME "signal-witness"

enum { MILLISECOND = 1000000, HOLD_MILLISECONDS = 100, ANSWER_MILLISECONDS = 2000 };

struct arrival {
    int number; /* 0 once it is dealt with */
    bool has_value, is_for_group;
    uint64_t value, due_ns;
};
typedef LIST(struct arrival) arrivals;

/* A witness sends the number of each signal that it gets. A 0 answers a question: all that came
 * before has been told. */
struct witness {
    pid_t pid; /* 0 until it is needed, and -1 if it could not be started */
    int line;
    arrivals seen;
};

static struct {
    pid_t child, command; /* the second is 0 until it is announced */
    pid_t group;          /* the command's, when it was last seen */
    bool is_gone;         /* a tool has reaped the command, so its pid may be another's */
    strings words;
    int signals, announcements;
    struct witness inside, outside;
    arrivals held;
    int stop_signal; /* the last, unless SIGCONT has come since */
    bool was_terminated;
} state;

/* `pkill nvgen` misses the command, so it must miss the witness. `pkill -f` with the command's
 * words finds nvgen and the command, so it must find the witness. */
static void rename_as_witness(strings words)
{
    const char *title = format(WITNESS_NAME " %s", join(words, " "));
    size_t room = drain_file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC)).count;
    prctl(PR_SET_NAME, WITNESS_NAME);
    if (room)
        strncpy(program_invocation_name, title, room - 1);
}

static void testify(int line, int number)
{
    send(line, &number, sizeof number, MSG_NOSIGNAL);
}

/* A signalfd gives each process that reads it its own signals. */
static _Noreturn void be_witness(int line)
{
    for (;;) {
        struct pollfd ends[] = {{line, POLLIN, 0}, {state.signals, POLLIN, 0}};
        poll(ends, COUNT(ends), -1);
        char question;
        ssize_t asked = recv(line, &question, 1, MSG_DONTWAIT);
        if (asked == 0 || (asked < 0 && errno != EAGAIN))
            _exit(0);
        for (struct signalfd_siginfo info; read(state.signals, &info, sizeof info) > 0;)
            testify(line, (int)info.ssi_signo);
        if (asked > 0)
            testify(line, 0);
    }
}

static struct witness start_witness(void)
{
    int ends[2] = {-1, -1};
    pid_t pid = -1;
    if (state.signals >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
        pid = fork();
    if (pid == 0) {
        close(ends[0]);
        rename_as_witness(state.words);
        be_witness(ends[1]);
    }
    if (pid < 0)
        warning("cannot watch for signals: %s; the command may miss one, or get it twice",
                strerror(errno));
    close(ends[1]);
    return (struct witness){.pid = pid, .line = ends[0]};
}

static void end_witness(const struct witness *witness)
{
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        wait_for(witness->pid, NULL);
    }
    close(witness->line);
}

void start_forwarding(pid_t child, int announcements, strings words)
{
    sigset_t all;
    sigfillset(&all);
    state.child = child;
    state.command = announcements < 0 ? child : 0;
    state.group = getpgrp();
    state.words = words;
    state.announcements = announcements;
    state.signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    state.inside = start_witness();
    state.outside.line = -1;
}

static void follow_command(void)
{
    if (!state.command && recv(state.announcements, &state.command, sizeof state.command, 0) <= 0)
        return;
    pid_t group = state.is_gone ? -1 : getpgid(state.command);
    state.is_gone = group < 0;
    state.group = state.is_gone ? state.group : group;
    if (state.group != getpgrp() && !state.outside.pid) {
        state.outside = start_witness();
        if (state.outside.pid > 0)
            setpgid(state.outside.pid, state.outside.pid);
    }
}

static bool is_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static uint64_t end_of_hold(void)
{
    return now_ns() + (uint64_t)HOLD_MILLISECONDS * MILLISECOND;
}

static void hold(const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    bool is_merged = false;
    each (held, state.held) {
        if (number == SIGCONT ? is_stop(held->number) : is_stop(number) && held->number == SIGCONT)
            held->number = 0;
        is_merged |= held->number == number && number < SIGRTMIN;
    }
    if (!is_merged)
        push(&state.held,
             {number, info->ssi_code == SI_QUEUE, .value = info->ssi_ptr, .due_ns = end_of_hold()});
    if (is_stop(number) || number == SIGCONT)
        state.stop_signal = is_stop(number) ? number : 0;
    state.was_terminated |= number == SIGTERM;
}

/* News of nvgen's children, and what nvgen brings on itself such as SIGPIPE, is not for the
 * command.
 */
static void take_signals(void)
{
    for (struct signalfd_siginfo info; read(state.signals, &info, sizeof info) > 0;)
        if (!(info.ssi_signo == SIGCHLD && info.ssi_code > 0) && (pid_t)info.ssi_pid != getpid())
            hold(&info);
}

/* With `asks`, this takes all that has reached the witness so far. */
static void hear(struct witness *witness, bool asks)
{
    asks = asks && send(witness->line, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    struct pollfd end = {witness->line, POLLIN, 0};
    while (poll(&end, 1, asks ? ANSWER_MILLISECONDS : 0) > 0) {
        int number;
        if (recv(witness->line, &number, sizeof number, 0) != sizeof number) {
            close(witness->line);
            witness->line = -1;
            return;
        }
        if (number)
            push(&witness->seen, {number, .due_ns = end_of_hold()});
        else
            asks = false;
    }
}

/* Pairs each signal that the witness has seen with one that is held. */
static void match(struct witness *witness, bool has_reached_command)
{
    each (seen, witness->seen)
        each (held, state.held) {
            if (held->number != seen->number || (held->is_for_group && !has_reached_command))
                continue;
            seen->number = 0;
            held->is_for_group = true;
            if (has_reached_command)
                held->number = 0;
        }
}

/* Keeps the arrivals that are neither dealt with nor due. */
static void prune(arrivals *list, uint64_t now)
{
    size_t kept = 0;
    each (arrival, *list)
        if (arrival->number && arrival->due_ns > now)
            list->items[kept++] = *arrival;
    list->count = kept;
}

static void send_on(const struct arrival *arrival)
{
    if (arrival->is_for_group)
        killpg(state.group, arrival->number);
    else if (state.is_gone)
        return;
    else if (arrival->has_value)
        sigqueue(state.command, arrival->number,
                 (union sigval){.sival_ptr = (void *)(uintptr_t)arrival->value});
    else
        kill(state.command, arrival->number);
}

static bool is_stopped(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* The shell waits for nvgen, so that is the process which it must see stop. The signal is raised
 * before the last look at the command, since a SIGCONT that comes after that then cancels it. */
static void stop_with_command(void)
{
    if (!state.stop_signal || !is_stopped(state.child))
        return;
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, state.stop_signal);
    raise(state.stop_signal);
    if (is_stopped(state.child)) {
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
        sigprocmask(SIG_BLOCK, &stop, NULL);
    }
    state.stop_signal = 0;
}

static void wait_for_news(int milliseconds)
{
    uint64_t now = now_ns(), until = now + (uint64_t)milliseconds * MILLISECOND;
    if (state.held.count && state.command)
        until = MAX(now, MIN(until, state.held.items[0].due_ns));
    struct pollfd ends[] = {{state.signals, POLLIN, 0},
                            {state.inside.line, POLLIN, 0},
                            {state.outside.line, POLLIN, 0},
                            {state.command ? -1 : state.announcements, POLLIN, 0}};
    poll(ends, COUNT(ends), (int)howmany(until - now, MILLISECOND));
}

/* Until there is a command, what comes is kept for it, and the witness proves nothing. */
void forward_signals(int milliseconds)
{
    wait_for_news(milliseconds);
    uint64_t now = now_ns();
    follow_command();
    take_signals();
    bool is_due = state.command && state.held.count && state.held.items[0].due_ns <= now;
    hear(&state.inside, is_due);
    hear(&state.outside, is_due);
    if (state.command) {
        match(&state.outside, true);
        match(&state.inside, state.group == getpgrp());
        each (held, state.held)
            if (held->number && held->due_ns <= now)
                send_on(held);
        prune(&state.held, now);
    }
    prune(&state.inside.seen, state.command ? now : UINT64_MAX);
    prune(&state.outside.seen, now);
    stop_with_command();
}

static void do_nothing(int number)
{
    (void)number;
}

/* The signal that has ended the command may still be on its way to nvgen, which has a trace to
 * finish. So the first of each kind does nothing, but for those that a key sends. */
static void absorb_late_signals(void)
{
    const struct sigaction once = {.sa_handler = do_nothing,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != SIGINT && number != SIGQUIT && number != SIGCHLD && !is_stop(number) &&
            sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(number, &once, NULL);
    }
}

bool end_forwarding(const sigset_t *mask)
{
    end_witness(&state.inside);
    end_witness(&state.outside);
    absorb_late_signals();
    take_signals();
    close(state.signals);
    sigprocmask(SIG_SETMASK, mask, NULL);
    return state.was_terminated;
}
