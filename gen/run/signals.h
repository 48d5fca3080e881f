/* Sees that each signal for nvgen reaches the user's command, and only once. */
#ifndef RUN_SIGNALS_H
#define RUN_SIGNALS_H

#include "base/text.h"

#include <signal.h>
#include <sys/types.h>

/* The caller has blocked all signals since before it started the child, whose arguments are
 * `words`. If the child is not itself the command, the command's pid comes on the socket
 * `announcements`; otherwise that is -1. */
void start_forwarding(pid_t child, int announcements, strings words);

/* Sleeps until a signal comes, but no longer than that, and sends on those that are due. While job
 * control has the command stopped, this process stops too. */
void forward_signals(int milliseconds);

/* The command has ended. Puts `mask` back in force, and says whether SIGTERM has come. */
bool end_forwarding(const sigset_t *mask);

#endif
