/* Tells whether pthread_exit or a cancellation is unwinding this thread. */
#ifndef NVGEN_EXITING_H
#define NVGEN_EXITING_H

#include <stdbool.h>

/* Always false under a C library that gives no way to know. For busy threads. */
bool nvgen_thread_is_exiting(void);

#endif
