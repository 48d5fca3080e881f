/* Sorts any number of records of one size in a few megabytes of memory. */
#ifndef BASE_SORTER_H
#define BASE_SORTER_H

#include "base/memory.h"

/* The caller sets the first two and zeroes the rest. */
struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    int error; /* errno of the first failure, after which it takes and gives no more records */

    char *records;
    size_t count, spilled, given;
    int file;
    bool is_sorted;
    struct sorted_run *runs; /* a heap, by their next records */
    size_t run_count;
};

void sorter_add(struct sorter *sorter, const void *record);

/* Gives the records in order, each valid until the next call, and then null. None may be added
 * after the first call. */
void *sorter_next(struct sorter *sorter);

/* Frees what the sorter holds, and returns its error or 0. */
int sorter_finish(struct sorter *sorter);

#endif
