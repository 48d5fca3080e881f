/* Adds what one process's file holds to a profile. */
#ifndef REPORT_READ_CONTENTS_H
#define REPORT_READ_CONTENTS_H

#include "report/read/ranks.h"

/* What lasts from one file to the next. All but the profile start as zero. */
struct contents {
    struct profile *profile;
    uint64_t command_ns; /* the longest command's wall time, or 0 until it has ended */
    struct map thread_names;
    uint32_t flags; /* of any process */
    size_t job_size;
    uint64_t recorded_ns;    /* summed over the processes that have calls */
    uint64_t merged_threads; /* those that share their nodes with others */
};

struct life read_contents(struct contents *contents, const struct process_file *file);

/* value * numerator / denominator, without overflow. */
uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator);

#endif
