/* Which thread a set of paths belongs to, and its name. */
#ifndef NVGEN_OWNERS_H
#define NVGEN_OWNERS_H

#include "paths.h"
#include "spans.h"

/* The calling thread takes over `paths`, which are new or were left by a thread that ended. It
 * starts them anew, so that its figures are its own, until too many threads have ended. */
void owner_adopt(struct paths *paths, const struct span_pool *spans);

/* Before each node: writes the owner's record if this is the first. Needs the file's lock. */
void owner_write(struct paths *paths);

/* Both take the name that the system has for the thread now; the first is for the thread itself.
 * They need the file's lock. */
void owner_rename_self(struct paths *paths);
void owner_rename(struct paths *paths);

#endif
