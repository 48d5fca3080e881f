/* Starts other programs, never through a shell. */
#ifndef HOST_PROCESS_H
#define HOST_PROCESS_H

#include "base/text.h"

#include <sys/resource.h>
#include <sys/types.h>

/* These are the statuses that a shell reports. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

/* Gives the program's path on PATH, or null. */
const char *find_program(const char *name);

/* Runs a helper, whose stdout goes to `output`, or without one to stderr. Returns its status; if it
 * could not be started, errno says why. Its stderr is held back whenever diagnostics are. */
int run_tool(strings command, buffer *output);

/* What a helper prints on that descriptor, less the last line's end; empty if it fails. Each
 * command is run once, whichever threads ask. */
const char *ask_tool(strings command, int stream);

/* This is called once, at the start. Where SIGCHLD is ignored, no child can be waited for, so it
 * stays ignored only for the user's command. */
void prepare_for_children(void);

/* Gives the child's status as a shell would. `usage` may be null. */
int wait_for(pid_t child, struct rusage *usage);

/* Reads the steady clock, by which a command is timed. */
uint64_t now_ns(void);

/* Reads the time of day, counted from 1970. Traces line up processes and hosts by it. */
uint64_t unix_ns(void);

/* Becomes the user's command. Returns a status only after reporting that it could not. */
int become_command(strings command);

#endif
