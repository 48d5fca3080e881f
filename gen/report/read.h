/* Reads the processes' files of a trace. */
#ifndef REPORT_READ_H
#define REPORT_READ_H

#include "report/profile.h"

/* Fills the empty profile, and finishes it. */
void read_trace(struct profile *profile, const char *directory);

#endif
