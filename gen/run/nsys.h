/* Nsight Systems' program, and the files that it writes. */
#ifndef RUN_NSYS_H
#define RUN_NSYS_H

#include "run/child.h"

#define NSYS_REPORT_SUFFIX ".nsys-rep"
#define NSYS_EXPORT_SUFFIX ".sqlite"
#define NSYS_STREAM_SUFFIX ".qdstrm" /* what nsys leaves if it cannot make a report */
#define NSYS_SCRATCH_SUFFIX ".scratch"

/* What NSYS names, or the one on PATH. Null after an error that says what it was wanted for. */
const char *find_nsys(const char *purpose);

bool is_nsys_report(const char *path);

/* The export, in a new directory that the caller removes. Null after an error. */
const char *export_report(const char *report);

/* Reports an error unless this nsys can capture only a window. */
void require_capture_range(const char *nsys);

/* What the command is to have in LD_PRELOAD too, and nsys is not. */
#define LATER_PRELOAD_VARIABLE "NVGEN_NSYS_PRELOAD"

/* Has nsys run `starter`, an nvgen that calls leave_nsys and becomes the command, and exports the
 * report. If there is none, that is an error, and the command counts as not started. */
struct outcome run_under_nsys(const char *nsys, const char *stem, strings starter);

/* In the nvgen that nsys has started, this takes back the output of the one that started nsys. In
 * any other it returns false. */
bool leave_nsys(void);

/* Where a rank's report and export lie in a trace, less their suffixes. */
const char *capture_stem(const char *directory, long rank);

/* -1 unless the name is that of such a report, export or stream. */
int32_t rank_of_capture(const char *name);

#endif
