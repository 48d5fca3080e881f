/* Memory spaces: the unique ranges of one label whose category is called "memory", and whose
 * payload is their size. */
#ifndef NVGEN_MEMORY_H
#define NVGEN_MEMORY_H

#include "trace_format.h"

#include <stdbool.h>

struct path;

/* What one call path holds of one space. */
struct holding {
    struct trace_holder *holder;
    struct space *space;
    uint64_t space_offset;
};

/* Needs the file's lock. Leaves the path without a holder where the file has no room. */
void memory_attach(struct path *path);

/* Gives what the whole space holds now. */
uint64_t memory_change(const struct holding *holding, int64_t bytes);

/* These start the peaks afresh, from what is held now. Between the first and the last no thread
 * changes a space. They need the file's lock. */
void memory_hold_all(void);
void memory_forget_peak(struct trace_space *space);
void memory_forget_share(struct trace_holder *holder);
void memory_release_all(void);

/* In a child of fork. */
void memory_forget(void);

#endif
