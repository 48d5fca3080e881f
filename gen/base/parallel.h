/* Work on several processors. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/* Those that this process may use. */
size_t processor_count(void);

/* Calls `work` for each index below `count`, and returns when all have. It must report nothing. */
void in_parallel(size_t count, void (*work)(void *data, size_t index), void *data);

#endif
