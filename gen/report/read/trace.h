/* Reads the processes' files of a trace. */
#ifndef REPORT_READ_TRACE_H
#define REPORT_READ_TRACE_H

#include "report/read/profile.h"

/* Fills the empty profile, and finishes it. False after an error that leaves nothing to read. */
bool read_trace(struct profile *profile, const char *directory);

#endif
