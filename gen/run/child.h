/* Runs the user's command as a child, and waits for it. */
#ifndef RUN_CHILD_H
#define RUN_CHILD_H

#include "host/process.h"

struct outcome {
    bool started;
    bool was_terminated; /* nvgen itself got SIGTERM meanwhile */
    int status;
    long pid;
    uint64_t peak_rss_bytes, wall_ns;
    uint64_t end_ns; /* by now_ns */
};

/* Such a function is called now and then while the command runs. It may be null. */
typedef void watch_function(void *data, long pid);

/* Runs the user's command, and outlives the signals that end it. Reports a failure to start. */
struct outcome run_command(strings command, watch_function *watch, void *data);

/* The same for a tool, such as nsys, that starts an nvgen which becomes the user's command. Signals
 * go to that command, and the tool is shielded from them. */
struct outcome run_through_tool(strings tool);

/* The nvgen that the tool has started calls this. It tells its pid, and takes back the umask and
 * signal mask that the user had. */
void announce_command(void);

#endif
