/* The process's tool, and when it is loaded. */
#ifndef NVGEN_TOOL_H
#define NVGEN_TOOL_H

#include "backend/backend.h"
#include "core/thread.h"

/* The back end that NVGEN_TO chooses. Null until it has loaded a tool. */
extern const struct nvgen_backend *nvgen_tool __attribute__((visibility("hidden")));

/* Whether the tool is the recorder, or else one is named whose file has yet to be opened. */
bool nvgen_recorder_may_come(void);

/* Whether the user has named one. It loads and allocates nothing, so it may be called before the
 * runtime's constructor. It is false then while `environ` is null. */
bool nvgen_tool_is_named(void);

/* nvgen_with_lock, for work that may load the tool. False too where the process is not ready. */
bool nvgen_first_call(void (*work)(void *data), void *data);

/* Needs the lock. False if there is no tool. */
bool nvgen_tool_load(void);

/* Whether nvgen_tool_load has been called, so that nvgen_tool is final. */
bool nvgen_tool_was_sought(void);

#endif
