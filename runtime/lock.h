/* The runtime's one lock, taken on first calls and changes of level, and never by a traced call. */
#ifndef NVGEN_LOCK_H
#define NVGEN_LOCK_H

#include <stdbool.h>

/* The holder calls the tool and the dynamic loader, which have locks of their own that the waiter
 * may hold. So the wait is bounded, and false means that it ran out. The thread must be busy. */
bool nvgen_lock(void);
void nvgen_unlock(void);

/* Call with the lock, once the tool is loaded. It may clear dlerror. */
void nvgen_lock_meet_tool(void);

#endif
