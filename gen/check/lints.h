/* The lints of `nvgen check`. Each adds findings. */
#ifndef CHECK_LINTS_H
#define CHECK_LINTS_H

#include "plan/plan.h"

typedef LIST(const struct plan *) plans;

/* Of a plan that was made for its labels alone. */
void check_labels(const struct plan *plan);

void check_coverage(const struct plan *plan);
void check_branches(const struct plan *plan);
void check_baseline(plans list, const char *path);
void check_binary(const struct plan *plan, const char *path, strings library_directories);

#endif
