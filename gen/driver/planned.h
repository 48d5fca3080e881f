/* A library that has been planned, and is ready to be written. */
#ifndef DRIVER_PLANNED_H
#define DRIVER_PLANNED_H

#include "driver/request.h"
#include "emit/output.h"

struct job {
    const struct resolved *resolved;
    struct plan *plan;
    struct output_request output;
    bool is_found;  /* by --auto */
    size_t yielded; /* functions: see overlaps.h */
    bool has_header, uses_cuda;
};

typedef LIST(struct job) jobs;

#endif
