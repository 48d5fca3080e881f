/* What changed between two runs, or two sets of them. */
#ifndef REPORT_WRITE_DIFF_H
#define REPORT_WRITE_DIFF_H

#include "report/write/formats.h"
#include "report/write/gpu_summary.h"
#include "report/write/side.h"
#include "report/write/summary.h"

/* A label, with its figures in the runs that have it. */
struct change {
    const struct range *old, *new;
    bool failed, failed_on_gpu;
};

/* A row of the whole run. */
struct compared_row {
    enum figure figure;
    const char *name;
    uint64_t old_ns, new_ns;
    bool failed;
};

typedef LIST(struct compared_row *) compared_rows;

/* A row about the GPUs, with its figures in the runs that have it. */
struct gpu_change {
    struct gpu_row about;
    const struct gpu_row *old, *new;
};

typedef LIST(struct gpu_change *) gpu_changes;

struct diff {
    struct side old_side, new_side;
    const struct profile *old, *new; /* the least figures of each */
    LIST(struct change) changes;     /* the largest first */
    double limit_percent;            /* of --fail-above; negative without it */
    double least_percent;            /* of --min-percent; negative without it */
    bool wall_failed;
    strings failures; /* why the gate fails, each a sentence with no full stop */
    strings notes;
    enum range_lists lists;
};

struct diff compare_runs(inputs old, inputs new, double limit_percent, double least_percent);

/* Marks what is over the limit, and adds the failures and the gate's notes. */
void judge(struct diff *diff);

compared_rows compare_summaries(const struct diff *diff);
strings notes_on_sides(const struct diff *diff);

/* Whether both sides have GPU work. If not, compare_gpus gives no rows. */
bool compares_gpus(const struct diff *diff);
gpu_changes compare_gpus(const struct diff *diff, enum gpu_topic topic);
const char *gpu_diff_headline(const struct diff *diff);
json_t *describe_gpu_changes(const struct diff *diff);

typedef void diff_function(FILE *out, struct diff diff);
diff_function print_diff_text, print_diff_json, print_diff_html;

/* Give a range's or a row's cost for the printers. One that a side lacks costs nothing. */
struct cost cost_of(const struct range *range);
struct gpu_cost gpu_cost_of(const struct gpu_row *row);
uint64_t distance(uint64_t a, uint64_t b);

static inline const struct range *either(const struct change *change)
{
    return change->new ? change->new : change->old;
}

#endif
