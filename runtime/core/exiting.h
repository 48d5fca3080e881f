/* Tells whether pthread_exit or a cancellation is unwinding this thread. */
#ifndef NVGEN_EXITING_H
#define NVGEN_EXITING_H

#include <stdbool.h>

/* Always false under a C library that gives no way to know. For busy threads. */
bool nvgen_thread_is_exiting(void);

/* For the destructor of a key: true if the thread is known to have ended by returning. */
bool nvgen_thread_has_returned(void);

#endif
