/* The views of the host's time as text: call trees, lists of ranges, and single calls. */
#include "report/write/sheet.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEEPEST_ROW = 64, UNFOLDED_PER_CALL = 8 };
enum column { WEIGHT, PERCENT, OTHER_TIME, GPU, MEAN, MAX, IMBALANCE, SLOWEST, CALLS, COLUMNS };

static const char *columns(const struct sheet *sheet, const char *const cells[COLUMNS])
{
    static const int widths[] = {9, 6, 9, 9, 8, 8, 9, 7};
    const struct profile *profile = sheet->report.profile;
    bool with_ranks = profile->ranks && sheet->width >= 76;
    int room = sheet->width - (with_ranks ? 43 : 0);
    bool with_gpu = profile->gpu.ops && room >= 60, with_other = room >= (with_gpu ? 70 : 60);
    buffer line = {0};
    for (enum column i = WEIGHT; i < CALLS; i++)
        if (i == OTHER_TIME ? with_other : i == GPU ? with_gpu : i < MEAN || with_ranks)
            appendf(&line, "%*s ", widths[i], cells[i] ? cells[i] : "");
    appendf(&line, "%*s", sheet->width < 100 ? 8 : 10, cells[CALLS]);
    return text_of(line);
}

static const char *figures_of(const struct sheet *sheet, const struct node *row,
                              enum trace_kind kind)
{
    const struct cost *cost = &row->cost;
    const struct profile *profile = sheet->report.profile;
    enum view view = sheet->report.view;
    const char *cells[COLUMNS] = {[CALLS] = format("%" PRIu64, cost->calls)};
    if (kind == TRACE_SCOPED) {
        cells[PERCENT] = as_percent(weight_of(row, view), whole_ns(profile));
        cells[OTHER_TIME] =
            as_time_of(row->range, view == VIEW_TOP_DOWN ? cost->self_ns : cost->total_ns);
    }
    if (kind != TRACE_MARK)
        cells[WEIGHT] =
            as_time_of(row->range, kind == TRACE_SCOPED ? weight_of(row, view) : cost->total_ns);
    if (cost->gpu.ns)
        cells[GPU] = as_duration(cost->gpu.ns);
    if (profile->ranks && cost->ranks_ns)
        cells[MEAN] = as_time_of(row->range, mean_ns(profile, cost));
    if (profile->ranks && cost->max_ns) {
        cells[MAX] = as_time_of(row->range, cost->max_ns);
        cells[IMBALANCE] = format("%.0f%%", 100 * imbalance(profile, cost));
        cells[SLOWEST] = format("%" PRId32, cost->max_rank);
    }
    return columns(sheet, cells);
}

static uint64_t size_of(const struct sheet *sheet, const struct node *row)
{
    return row->range->kind == TRACE_MARK ? row->cost.calls : weight_of(row, sheet->report.view);
}

static int largest_first(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a < b) - (a > b);
}

/* Rows of this size or more are shown. */
static double least_size(const struct sheet *sheet, nodes rows)
{
    uint64_t *sizes = allocate(rows.count * sizeof *sizes);
    double all = 0;
    for (size_t i = 0; i < rows.count; i++) {
        sizes[i] = size_of(sheet, rows.items[i]);
        all += rows.items[i]->depth ? 0 : (double)sizes[i];
    }
    if (sheet->report.least_percent >= 0)
        return all * sheet->report.least_percent / 100;
    if (rows.count <= UNFOLDED_ROWS)
        return 0;
    qsort(sizes, rows.count, sizeof *sizes, largest_first);
    double by_share = all * USUAL_PERCENT / 100, by_place = (double)sizes[UNFOLDED_ROWS] + 1;
    return by_share < by_place ? by_share : by_place;
}

/* Siblings come largest first, so once one is tiny, so is all up to the next row above them. */
static struct node *const *print_folded(const struct sheet *sheet, struct node *const *first)
{
    struct node folded = {0};
    struct node *const *at = first;
    for (; *at && (*at)->depth >= (*first)->depth; at++)
        if ((*at)->depth == (*first)->depth) {
            folded.cost.calls += (*at)->cost.calls;
            folded.cost.total_ns += (*at)->cost.total_ns;
            folded.cost.self_ns += (*at)->cost.self_ns;
            folded.cost.gpu.ns += (*at)->cost.gpu.ns;
        }
    print_line(sheet, figures_of(sheet, &folded, (*first)->range->kind), (*first)->depth,
               format("(%zu more)", (size_t)(at - first)));
    return at;
}

/* On a narrow terminal, the depth must not crowd out the label. */
static const char *name_of(const struct sheet *sheet, const struct node *row)
{
    const char *name = title_of(row->range);
    if (row->deepest < 2 || sheet->width < 60)
        return name;
    return format("%s (%s%zu deep)", name, sheet->width < 100 ? "" : "recursive, ", row->deepest);
}

static void print_rows(struct sheet *sheet, nodes rows, const char *heading)
{
    if (!rows.count)
        return;
    enum trace_kind kind = rows.items[0]->range->kind;
    bool top_down = sheet->report.view == VIEW_TOP_DOWN;
    const char *cells[COLUMNS] = {"total", "",          "",        "GPU",  "mean",
                                  "max",   "imbalance", "slowest", "calls"};
    if (kind == TRACE_SCOPED) {
        cells[WEIGHT] = top_down ? "total" : "self";
        cells[PERCENT] = whole_of(sheet->report.profile)->wall_ns ? "% run" : "%";
        cells[OTHER_TIME] = top_down ? "self" : "total";
    }
    print_heading(
        sheet,
        columns(sheet, kind == TRACE_MARK ? (const char *[COLUMNS]){[CALLS] = "calls"} : cells),
        heading);

    double least = least_size(sheet, rows);
    for (struct node *const *at = rows.items; *at;)
        if (((double)size_of(sheet, *at) < least ||
             (sheet->report.least_percent < 0 && (*at)->depth >= DEEPEST_ROW)) &&
            at[1] && at[1]->depth >= (*at)->depth) {
            at = print_folded(sheet, at);
            sheet->has_folded = true;
        } else {
            print_line(sheet, figures_of(sheet, *at, kind), (*at)->depth, name_of(sheet, *at));
            at++;
        }
}

static const char *call_columns(const struct sheet *sheet, const char *const cells[5])
{
    const char *times = format("%8s %8s %8s", cells[1], cells[2], cells[3]);
    return sheet->width < 60 ? times : format("%9s %s %10s", cells[0], times, cells[4]);
}

/* Beside a tree, this table has only the longest ranges, and none whose single call the tree has
 * shown. */
static void print_per_call(struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    bool is_flat = sheet->report.view == VIEW_FLAT;
    size_t shown = 0, folded = 0;
    each (range, profile->ranges) {
        const struct durations *times = &(*range)->per_call;
        if (times->count < (is_flat ? 1 : 2))
            continue;
        if (is_flat
                ? folds(sheet, shown, UNFOLDED_ROWS, (*range)->cost.total_ns, ranged_ns(profile))
                : shown == UNFOLDED_PER_CALL) {
            folded++;
            continue;
        }
        if (!shown++)
            print_heading(
                sheet,
                call_columns(sheet, (const char *[]){"min", "median", "p99", "max", "calls"}),
                "one call of");
        const char *cells[5] = {as_duration(times->min_ns), as_duration(quantile_ns(times, 50)),
                                as_duration(quantile_ns(times, 99)), as_duration(times->max_ns),
                                format("%" PRIu64, times->count)};
        print_line(sheet, call_columns(sheet, cells), 0, title_of(*range));
    }
    if (folded && shown)
        print_line(sheet, call_columns(sheet, (const char *[]){"", "", "", "", ""}), 0,
                   format(is_flat ? "(%zu more)" : "(%zu more in --view flat)", folded));
}

void print_ranges(struct sheet *sheet)
{
    enum view view = sheet->report.view;
    struct profile *profile = sheet->report.profile;
    sheet->has_recursion |= view != VIEW_FLAT && has_recursion(profile);
    print_rows(sheet, folded_rows_of(profile, view),
               view == VIEW_BOTTOM_UP ? "range, and its callers" : "range");
    print_rows(sheet, rows_of_kind(profile, TRACE_UNIQUE), "unique range");
    print_rows(sheet, rows_of_kind(profile, TRACE_MARK), "mark");
    print_per_call(sheet);
}
