/* One run's part in a trace, from finding or making that to saying how the command ended. */
#ifndef RUN_TRACING_H
#define RUN_TRACING_H

#include "run/directory.h"

/* Building wrappers and tables can take long. From this call until start_trace, readers can tell
 * that the trace in the directory is not this run's. */
void announce_trace(const char *directory);

/* Whether the trace there has ended, and a new run has announced that it will take its place. */
bool is_superseded(const char *directory);

/* Makes an empty trace, after moving an earlier one to DIRECTORY.old; or joins the one that another
 * rank of this launch has made. Reports an error rather than touch anything that is not a trace.
 * The directory is another if a run is using this one, and none after an error or if the disk is
 * full. */
struct run start_trace(const char *directory, struct trace_index index, struct launch launch);

/* Says that this rank's command has ended, and which of its processes were not recorded. Rank 0
 * then waits a while for the others. Gives where the trace is now, or null if it is gone, as
 * it is if no rank's command has started. */
const char *finish_trace(struct run run, strings unrecorded, struct outcome outcome);

#endif
