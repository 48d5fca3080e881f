/* Makes room for a new trace, and loses no earlier one to a command that never starts. */
#ifndef RUN_ROTATION_H
#define RUN_ROTATION_H

#include <stdbool.h>

/* Leaves that directory empty. Reports an error rather than touch anything that is not a trace. If
 * it cannot be made, the caller finds that out when it writes there. */
bool make_room_for_trace(const char *directory);

/* Removes the trace that has had to go. After this, nothing can be put back. */
void drop_displaced_trace(const char *directory);

/* Removes the new trace, and puts the earlier ones where they were. Says whether there was one. */
bool restore_earlier_traces(const char *directory);

#endif
