/* A trace as a directory: trace.json, which says that it is one, and a file per process. */
#ifndef REPORT_DIRECTORY_H
#define REPORT_DIRECTORY_H

#include "base/json.h"
#include "toolchain/launcher.h"

#define DEFAULT_TRACE "nvgen.trace"

/* Makes an empty trace, after moving an earlier one to DIRECTORY.old; or joins the one that another
 * rank of this job has made. Ends the program rather than touch anything that is not a trace. */
void start_trace(const char *directory, strings command, bool uses_cuda, struct launch launch);

/* Says that this rank's command has ended. Rank 0 then waits a while for the others. */
void finish_trace(const char *directory, struct launch launch);

/* The contents of trace.json. Ends the program if the directory is no trace, or a newer one. */
json_t *open_trace(const char *directory);

/* The paths of its processes' files. */
strings trace_files(const char *directory);

#endif
