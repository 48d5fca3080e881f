/* A library that has been planned, and is ready to be written. */
#ifndef DRIVER_PLANNED_H
#define DRIVER_PLANNED_H

#include "emit/output.h"

struct job {
    struct plan *plan;
    struct output_request output;
    size_t origin;  /* which of the given libraries it comes from */
    bool is_found;  /* by --auto */
    size_t yielded; /* functions: see overlaps.h */
    bool has_header, uses_cuda;
    const char *mismatch; /* why the header is not that of the linked library, or null */
};

typedef LIST(struct job) jobs;

#endif
