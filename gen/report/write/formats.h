/* A profile as the user sees it. */
#ifndef REPORT_WRITE_FORMATS_H
#define REPORT_WRITE_FORMATS_H

#include "base/json.h"
#include "report/write/views.h"

/* This says which lists of kernels and CUDA calls the JSON has for each range. They are most of its
 * bytes, so a page takes only those that it shows. */
enum range_lists { ALL_LISTS, NO_NESTED_KERNELS, NO_LISTS };

struct report {
    struct profile *profile;
    enum view view;
    double least_percent; /* text folds smaller rows; negative to have it chosen */
    enum range_lists lists;
};

typedef void format_function(FILE *out, struct report report);
format_function print_text, print_json, print_csv, print_chrome, print_html;

/* Pieces of the JSON: an item of "ranges", the keys about the run's time, an array of texts, and
 * an array's line, which takes the item. */
json_t *describe_range(const struct profile *profile, const struct range *range,
                       enum range_lists lists);
json_t *describe_run(const struct profile *profile);
json_t *array_of(strings texts);
void print_item(FILE *out, json_t *item, bool is_first);

#endif
