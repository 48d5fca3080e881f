/* Gives each input what a new process would have: no memory in use, and static variables at their
 * first values. `fatal` ends the input and not the program. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/diagnostics.h"

#include <assert.h>

/* Each target defines this. The input is in the arena, with a terminator. */
void fuzz(buffer input);

/* Takes what comes before the next zero byte off the input, or all that is left. */
const char *take_text(buffer *input);

/* A file in memory, for code that wants a path. */
int new_file(void);
const char *path_to(int file);
void fill_file(int file, const char *bytes, size_t size);

#endif
