/* Changes to a file's lines, and the unified diff of them. */
#ifndef MIGRATE_PATCH_H
#define MIGRATE_PATCH_H

#include "base/edits.h"
#include "parse/unit.h"

/* Puts a comment in place of an extent, or with none removes that, and its lines if they hold no
 * more. */
struct edit replacement(buffer text, struct extent extent, const char *comment);

/* Puts a comment on a line of its own before an offset. */
struct edit comment_above(buffer text, unsigned offset, const char *comment);

void append_diff(buffer *out, const char *path, buffer text, edits list);

#endif
