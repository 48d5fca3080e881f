/* Keeps runs apart, also on file systems that have no locks. A process holds one at a time. */
#ifndef HOST_LOCK_H
#define HOST_LOCK_H

#include <stdbool.h>

/* Waits for it. False, with the cause in errno, if the file cannot be written. */
bool take_lock(const char *path);
void release_lock(void);

/* In a child of fork, whose end must not release its parent's lock. */
void disown_lock(void);

#endif
