/* Nsight Systems' program, and the files that it writes. */
#ifndef TOOLCHAIN_NSYS_H
#define TOOLCHAIN_NSYS_H

#include "base/text.h"

#define NSYS_REPORT_SUFFIX ".nsys-rep"
#define NSYS_EXPORT_SUFFIX ".sqlite"

/* What NSYS names, or the one on PATH. Null after an error that says what it was wanted for. */
const char *find_nsys(const char *purpose);

bool is_nsys_report(const char *path);

/* The export, in a new directory that the caller removes. Null after an error. */
const char *export_report(const char *report);

/* Where a rank's report and export lie in a trace, less their suffixes. */
const char *capture_stem(const char *directory, long rank);

/* -1 unless the name is that of such a report or export. */
int32_t rank_of_capture(const char *name);

#endif
