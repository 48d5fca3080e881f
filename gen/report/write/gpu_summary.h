/* What is said about the GPUs of a run. The text, the JSON, the page and the diff take it from
 * here. */
#ifndef REPORT_WRITE_GPU_SUMMARY_H
#define REPORT_WRITE_GPU_SUMMARY_H

#include "base/json.h"
#include "report/read/profile.h"

enum gpu_topic {
    GPU_TOTALS,
    GPU_DEVICES,
    GPU_IDLE,
    GPU_WAITS,
    GPU_KERNELS,
    GPU_OUTSIDE,
    GPU_TOPICS
};

struct gpu_table {
    const char *key, *title;
    const char *count_title; /* null if its rows have no counts */
};

extern const struct gpu_table gpu_tables[GPU_TOPICS];

struct gpu_row {
    const char *name;
    struct gpu_cost cost;      /* with a count of 0 where that has no meaning */
    const struct range *range; /* these three are null unless the row is about one */
    const char *call, *kernel;
    gpu_works devices; /* a kernel's shares, the longest first, if the devices differ */
};

typedef LIST(struct gpu_row *) gpu_rows;

/* The totals have a fixed order, and other rows come longest first. */
gpu_rows gpu_rows_of(const struct profile *profile, enum gpu_topic topic);

/* Gives a row for each kernel in the list, over all devices. */
gpu_rows kernel_rows(const struct profile *profile, gpu_works kernels);

/* Gives a name to print. Where there is too little room, a kernel loses its namespaces, and a range
 * is cut before its call is. */
const char *gpu_row_name(const struct gpu_row *row, int room);

/* The idle part of the time from each device's first operation to its last, as a text in percent.
 */
const char *idle_percent(gpu_works devices);

/* A sentence for a headline if the GPU's work spans only a part of the run, or else "". In a diff,
 * `side` is "old " or "new ". */
const char *extent_of_work(const struct profile *profile, const char *side);

const char *gpu_headline(const struct profile *profile);
strings gpu_notes(const struct profile *profile);

/* Pieces of the JSON. The first gives the array for the table's rows. */
json_t *add_gpu_table(json_t *tables, enum gpu_topic topic);
json_t *add_gpu_row(json_t *rows, const struct gpu_row *row);
json_t *describe_gpu_summary(const struct profile *profile);

#endif
