/* Changes to a file's lines, and the unified diff of them. */
#ifndef MIGRATE_PATCH_H
#define MIGRATE_PATCH_H

#include "base/edits.h"
#include "migrate/width.h"

/* What stands in place of a statement. It may lack either part. */
struct text {
    const char *code;
    struct comment comment;
};

/* Puts text in place of an extent, or with none removes that, and its lines if they hold no
 * more. */
struct edit replacement(buffer text, struct extent extent, struct text new_text);

/* Puts a comment on a line of its own before an offset. */
struct edit comment_above(buffer text, unsigned offset, struct comment comment);

void append_diff(buffer *out, const char *path, buffer text, edits list);

#endif
