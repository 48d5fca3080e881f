/* A process that is killed, or calls _exit or exec, cannot note its own end and its peak. So `run`
 * looks at those of its host now and then, and notes in their files that they were still there.
 * It also learns which processes have no file. */
#ifndef RUN_WATCH_H
#define RUN_WATCH_H

#include "base/map.h"
#include "run/directory.h"

struct watched {
    const char *path;
    long pid;
    bool is_gone, has_exited;
    uint64_t peak_rss_bytes;
};

struct watch {
    const char *directory;
    bool only_command; /* other ranks have their own watch */
    long command;      /* its pid */
    unsigned looks;
    struct map known, strays;
    LIST(struct watched) files;
    int complaints;     /* the socket */
    strings unrecorded; /* each a process's name, and why */
};

struct watch start_watch(struct run run);

/* Takes nothing from the arena for a file that it knows: a run may last for days. */
void watch_processes(void *watch, long command);

/* The command has just ended, with that peak among its descendants. */
void end_watch(struct watch *watch, uint64_t peak_rss_bytes);

#endif
