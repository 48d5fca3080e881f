/* Sends messages to the server of `nvgen run`. No descriptor stays open between two flushes. All of
 * this needs nvgen_hold_objects. */
#ifndef NVGEN_SERVER_H
#define NVGEN_SERVER_H

#include "loader/loaded.h"

/* Reads its address from the environment. */
void nvgen_server_find(void);

/* Queues a message of one of table_format.h's kinds. A null ends the parts of its text. */
void nvgen_server_send(int kind, ...) __attribute__((sentinel));

/* Sends what is queued, and waits if that asks for a table. False if no server has taken it. */
bool nvgen_server_flush(void);

/* Tells which signals the program itself has blocked. Any other that is fatal ends a wait. */
void nvgen_server_heed_signals(uint64_t blocked_by_program);

/* Queues that some calls of a function from that object get no range. */
void nvgen_report_unreached(const char *function, const struct nvgen_loaded *caller,
                            const char *reason);

#endif
