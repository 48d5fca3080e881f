/* The lints of `nvgen check`. Each adds findings. */
#ifndef CHECK_LINTS_H
#define CHECK_LINTS_H

#include "plan/plan.h"

/* Of a plan that was made for its labels alone. The openers are those of --range. */
void check_labels(const struct plan *plan, strings openers);

void check_coverage(const struct plan *plan);
void check_branches(const struct plan *plan);
void check_baseline(plans list, const char *path);
void check_binary(const struct plan *plan, const char *path, strings library_directories);

#endif
