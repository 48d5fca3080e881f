/* Nsight Systems' exports, as a profile and as a timeline. */
#ifndef REPORT_READ_EXPORT_H
#define REPORT_READ_EXPORT_H

#include "report/read/profile.h"

/* Gives the empty profile its `exports`, if the path is a file or a trace of 'nvgen run --gpu'.
 * False after an error. */
bool list_exports(struct profile *profile, const char *path);

/* Fills that profile, and finishes it. False if nothing can be read. */
bool read_exports(struct profile *profile, const char *path);

/* Prints the timeline of a profile that has `exports`, in Chrome's trace event format. */
void print_export_timeline(FILE *out, const struct profile *profile);

#endif
