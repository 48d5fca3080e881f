/* Changes to a text. */
#ifndef BASE_EDITS_H
#define BASE_EDITS_H

#include "base/text.h"

struct edit {
    size_t offset;
    const char *text;
    size_t removed; /* bytes from the offset on */
};

typedef LIST(struct edit) edits;

/* Those at one offset keep their order. */
edits sorted_edits(edits list);

buffer apply_edits(buffer text, edits list);

#endif
