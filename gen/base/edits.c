#include "base/edits.h"

#include <stdlib.h>

static int by_offset(const void *a, const void *b)
{
    const struct edit *first = *(struct edit *const *)a, *second = *(struct edit *const *)b;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return (first > second) - (first < second);
}

edits sorted_edits(edits list)
{
    LIST(struct edit *) order = {0};
    each (edit, list)
        push(&order, edit);
    if (order.count)
        qsort(order.items, order.count, sizeof(struct edit *), by_offset);
    edits sorted = {0};
    each (edit, order)
        push(&sorted, **edit);
    return sorted;
}

buffer apply_edits(buffer text, edits list)
{
    edits sorted = sorted_edits(list);
    buffer out = {0};
    size_t done = 0;
    each (edit, sorted) {
        if (edit->offset > done)
            append_bytes(&out, text_of(text) + done, edit->offset - done);
        append(&out, edit->text);
        done = edit->offset + edit->removed > done ? edit->offset + edit->removed : done;
    }
    append_bytes(&out, text_of(text) + done, text.count - done);
    return out;
}
