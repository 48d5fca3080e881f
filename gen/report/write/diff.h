/* What changed between two profiles. */
#ifndef REPORT_WRITE_DIFF_H
#define REPORT_WRITE_DIFF_H

#include "report/read/profile.h"

/* A label, with its figures in the runs that have it. */
struct change {
    const struct range *old, *new;
    bool failed, failed_on_gpu;
};

struct diff {
    const struct profile *old, *new;
    LIST(struct change) changes; /* the largest first */
    double limit_percent;        /* of --fail-above; negative without it */
    double least_percent;        /* as in a report */
    size_t failures;
    bool has_judged; /* some range is large enough to fail */
};

struct diff compare_profiles(const struct profile *old, const struct profile *new,
                             double limit_percent);

typedef void diff_function(FILE *out, struct diff diff);
diff_function print_diff_text, print_diff_json, print_diff_html;

/* For the printers: a missing side costs nothing. */
struct cost cost_of(const struct range *range);
uint64_t distance(uint64_t a, uint64_t b);

static inline const struct range *either(const struct change *change)
{
    return change->new ? change->new : change->old;
}

#endif
