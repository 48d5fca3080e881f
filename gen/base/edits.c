#include "base/edits.h"

#include <stdlib.h>

static int by_offset(const void *a, const void *b)
{
    const struct edit *first = *(struct edit *const *)a, *second = *(struct edit *const *)b;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return (first > second) - (first < second);
}

buffer apply_edits(buffer text, edits list)
{
    LIST(struct edit *) sorted = {0};
    each (edit, list)
        push(&sorted, edit);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof(struct edit *), by_offset);
    buffer out = {0};
    size_t done = 0;
    each (edit, sorted) {
        append_bytes(&out, text_of(text) + done, (*edit)->offset - done);
        append(&out, (*edit)->text);
        done = (*edit)->offset;
    }
    append_bytes(&out, text_of(text) + done, text.count - done);
    return out;
}
