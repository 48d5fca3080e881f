/* Output is put together in a directory of its own, and moved into place only when all of it is
 * there. A run that ends before that leaves nothing behind. */
#ifndef EMIT_STAGE_H
#define EMIT_STAGE_H

#include "base/text.h"

/* Those of runs that were killed. */
void remove_dead_stages(const char *directory);

/* Makes the output directory if need be. There is one stage at a time. False after an error. */
bool stage_open(const char *directory);

/* Whether any error has been reported since the stage was opened. */
bool stage_has_failed(void);

/* Where a file of that name waits. */
const char *stage_path(const char *name);

/* These also take a name with directories in it. */
void stage_write(const char *name, buffer contents);
bool stage_read_only(const char *name, buffer contents); /* true if that is a change */
void stage_link(const char *name, const char *target);
void stage_directory(const char *name); /* an empty one */
void stage_removal(const char *name);

/* Replaces the files that changed, and adds all the output's files to `outputs`. If the stage has
 * failed, or one of its files is among the inputs, it is discarded and the result is false. */
bool stage_close(strings inputs, strings *outputs);

#endif
