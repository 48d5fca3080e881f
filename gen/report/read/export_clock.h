/* When an export's capture began and how long it took, and where its ranges lie in that time. */
#ifndef REPORT_READ_EXPORT_CLOCK_H
#define REPORT_READ_EXPORT_CLOCK_H

#include "report/read/export_file.h"

struct capture {
    uint64_t ns, held_ns; /* all of it, and the part that the export holds */
    bool has_gpu;
};

struct export_clock {
    const char *start, *end; /* of a range, as SQL; no end for one that never ended */
    int64_t last;            /* the host's last event */
};

/* Sets the clock of an export that is open. */
struct capture measure_capture(struct export_file *file, struct export_clock *clock);

struct capture_start {
    int64_t unix_ns;  /* in nanoseconds since 1970, or 0 if the export does not tell */
    int64_t event_ns; /* the same moment on the clock of the export's events */
};

struct capture_start capture_start(struct export_file *file);

#endif
