/* Counts misuse of NVTX in the file. */
#ifndef NVGEN_PROBLEMS_H
#define NVGEN_PROBLEMS_H

#include "names.h"
#include "trace_format.h"

void problem_count(enum trace_problem_kind kind, const struct name *domain, const char *label);

/* In a child of fork, whose file is a new one. */
void problems_forget(void);

#endif
