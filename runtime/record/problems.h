/* Counts in the file misuse of NVTX, and what the recorder does not keep. */
#ifndef NVGEN_PROBLEMS_H
#define NVGEN_PROBLEMS_H

#include "names.h"
#include "trace_format.h"

void problem_count(enum trace_problem_kind kind, const struct name *domain, const char *label);

/* For a caller that has the file's lock. */
void problem_count_locked(enum trace_problem_kind kind, const struct name *domain,
                          const char *label);

/* In a child of fork, whose file is a new one. */
void problems_forget(void);

#endif
