/* A trace as a directory: trace.json, which says that it is one, and a file per process. */
#ifndef RUN_DIRECTORY_H
#define RUN_DIRECTORY_H

#include "base/json.h"
#include "host/process.h"
#include "run/launcher.h"

#define DEFAULT_TRACE "nvgen.trace"

/* What one rank's `nvgen run` has left, or that of a whole job. */
struct rank_run {
    int32_t rank;
    uint64_t wall_ns;     /* of its command; 0 if it has not ended */
    const char *own_file; /* the name of the command's first file; null if it made none */
    strings files;        /* the names of those that it knew of */
    strings unrecorded;   /* what it gave to finish_trace */
    bool has_ended, has_status;
    int status; /* of its command, as a shell gives it */
};

/* What trace.json says, and the runs. */
struct trace_index {
    strings command;
    size_t ranks; /* 0 unless the launcher stood around `run` */
    bool uses_cuda;
    bool is_in_use;             /* by a `run` other than this process, when the trace was opened */
    LIST(struct rank_run) runs; /* none in the oldest traces */
};

/* One `nvgen run`, and its part in a trace. */
struct run {
    const char *directory; /* null if there is no trace */
    const char *id;
    struct launch launch;
};

/* Makes an empty trace, after moving an earlier one to DIRECTORY.old; or joins the one that another
 * rank of this launch has made. Reports an error rather than touch anything that is not a trace.
 * The directory is another if a run is using this one, and none after an error or if the disk is
 * full. */
struct run start_trace(const char *directory, struct trace_index index, struct launch launch);

/* Says that this rank's command has ended, and which of its processes were not recorded. Rank 0
 * then waits a while for the others. Gives where the trace is now, or null if it is gone. */
const char *finish_trace(struct run run, strings unrecorded, struct outcome outcome);

/* False after an error: the directory is no trace, or a newer one. */
bool open_trace(const char *directory, struct trace_index *about);

bool is_trace_file(const char *name);

/* The paths of its processes' files. */
strings trace_files(const char *directory);

#endif
