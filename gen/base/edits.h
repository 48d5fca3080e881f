/* Insertions into a text. */
#ifndef BASE_EDITS_H
#define BASE_EDITS_H

#include "base/text.h"

struct edit {
    size_t offset;
    const char *text;
};

typedef LIST(struct edit) edits;

/* Those at one offset keep their order. */
buffer apply_edits(buffer text, edits list);

#endif
