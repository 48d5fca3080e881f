/* The process's tool. */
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

/* Opens its file without starting it, unless it has been sought. Needs the lock. */
void nvgen_tool_open(void);

/* Needs the lock. False if there is no tool. */
bool nvgen_tool_load(void);

/* Whether nvgen_tool_load has been called, so that nvgen_tool is final. */
bool nvgen_tool_was_sought(void);

#endif
