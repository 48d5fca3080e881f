/* The files of a trace's directory, and what they say. docs/trace-format.md describes them. */
#ifndef RUN_DIRECTORY_H
#define RUN_DIRECTORY_H

#include "base/json.h"
#include "run/child.h"
#include "run/launcher.h"

#define DEFAULT_TRACE "nvgen.trace"
#define DONE_SUFFIX ".done"
#define NEVER_STARTED "unstarted"
#define DISPLACED_TRACE ".displaced"

/* What one rank's `nvgen run` has left, or that of a whole job. */
struct rank_run {
    int32_t rank;
    uint64_t wall_ns;     /* of its command; 0 if it has not ended */
    const char *own_file; /* the name of the command's first file; null if it made none */
    strings files;        /* the names of those that it knew of */
    strings unrecorded;   /* what it gave to finish_trace */
    bool is_running;      /* its `run` is alive, and has yet to say that the command has ended */
    bool has_ended, has_status; /* older traces have no status */
    int status;                 /* the command's, as a shell gives it */
    bool never_started;
};
typedef LIST(struct rank_run) rank_runs;

/* What trace.json says, and the runs. */
struct trace_index {
    strings command;
    size_t ranks; /* 0 unless the launcher stood around `run` */
    bool uses_cuda;
    bool is_in_use; /* some rank was running when the trace was opened */
    rank_runs runs; /* none in the oldest traces */
};

/* One `nvgen run`, and its part in a trace. */
struct run {
    const char *directory; /* null if there is no trace */
    const char *id;
    struct launch launch;
};

/* Reads a trace's index. It returns false after an error: the directory is no trace, or a newer
 * one. */
bool open_trace(const char *directory, struct trace_index *about);

/* Gives what trace.json holds, or null unless the directory is a trace. */
json_t *read_index(const char *directory);

rank_runs read_runs(const char *directory);
bool has_run(const char *directory, struct run run);
bool has_running_rank(const char *directory);

/* Whether a process still writes in its file there. */
bool is_mapped(const char *directory);

/* Whether it has a process's file, or one of nsys's. */
bool has_recordings(const char *directory);

const char *old_trace(const char *directory);
const char *run_file(const char *directory, long rank);
const char *done_file(const char *directory, long rank);

/* The paths of the files rank-N with that suffix. */
strings rank_files(const char *directory, const char *suffix);

bool is_trace_file(const char *name);

/* The paths of its processes' files. */
strings trace_files(const char *directory);

#endif
