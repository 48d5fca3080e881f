/* A line on a terminal that says how far a long report has come. */
#ifndef REPORT_READ_PROGRESS_H
#define REPORT_READ_PROGRESS_H

#include <stdint.h>

/* Shows nothing at first, so that a quick report has no such line. */
void show_progress(const char *activity, uint64_t done, uint64_t all);
void end_progress(void);

#endif
