/* The process's tool: when it is loaded, and which levels it gets. */
#ifndef NVGEN_TOOL_H
#define NVGEN_TOOL_H

#include "backend/backend.h"
#include "core/recorder.h"

/* The back end that NVGEN_TO chooses. Null until it has loaded a tool. */
extern const struct nvgen_backend *nvgen_tool __attribute__((visibility("hidden")));

/* Null unless the tool is the recorder, and its file has been opened. */
extern const struct nvgen_services *nvgen_recorder __attribute__((visibility("hidden")));

/* Whether it is, or else a tool is named whose file has yet to be opened. */
bool nvgen_recorder_may_come(void);

/* Whether the user has named one. It loads and allocates nothing, so it may be called before the
 * runtime's constructor. It is false then while `environ` is null. */
bool nvgen_tool_is_named(void);

/* nvgen_with_lock, for work that may load the tool. False too where the process is not ready. */
bool nvgen_first_call(void (*work)(void *data), void *data);

/* Needs the lock. False if there is no tool. */
bool nvgen_tool_load(void);

/* nvgen_threshold, after reading the level and looking for a tool if nobody has yet. */
int nvgen_decided_threshold(void);

/* After a change of level. Needs the lock. */
void nvgen_threshold_update(void);

#endif
