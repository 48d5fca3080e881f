/* A diff as text. */
#include "report/write/diff.h"
#include "report/write/sheet.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    UNFOLDED_CHANGES = 25,
    UNFOLDED_DOMAINS = 12,
    UNFOLDED_CAUSES = 5,
    UNFOLDED_KERNELS = 12,
    ROOM_FOR_TIMES = 60,
    ROOM_FOR_COUNTS = 80,
    ROOM_FOR_SELF = 100
};

static const char *signed_time(uint64_t old, uint64_t new)
{
    return format("%s%s", new > old ? "+" : new < old ? "-" : "", as_duration(distance(old, new)));
}

static const char *growth(uint64_t old, uint64_t new)
{
    double percent = old ? 100 * ((double)new - (double)old) / (double)old : 0;
    return !old            ? ""
           : percent < 999 ? format("%+.1f", percent)
                           : format("%.0fx", (double)new / (double)old);
}

static const char *columns(const struct sheet *sheet, const char *const cells[6])
{
    buffer line = {0};
    if (sheet->width >= ROOM_FOR_TIMES)
        appendf(&line, "%9s %9s ", cells[0], cells[1]);
    appendf(&line, "%9s %7s", cells[2], cells[3]);
    if (sheet->width >= ROOM_FOR_SELF)
        appendf(&line, " %9s", cells[4]);
    if (sheet->width >= ROOM_FOR_COUNTS)
        appendf(&line, " %15s", cells[5]);
    return text_of(line);
}

/* The names of kernels and calls need the room more than their counts do. */
static const char *gpu_columns(const struct sheet *sheet, const char *const cells[6])
{
    struct sheet narrower = *sheet;
    if (sheet->width >= ROOM_FOR_TIMES)
        narrower.width = sheet->width < ROOM_FOR_SELF ? ROOM_FOR_TIMES : ROOM_FOR_COUNTS;
    return columns(&narrower, cells);
}

static void print_folded(const struct sheet *sheet, size_t count)
{
    if (count)
        print_line(sheet, columns(sheet, (const char *[]){"", "", "", "", "", ""}), 0,
                   format("(%zu more)", count));
}

static void print_row(const struct sheet *sheet, const struct compared_row *row)
{
    uint64_t old = row->old_ns, new = row->new_ns;
    const char *cells[6] = {
        as_duration(old), as_duration(new), signed_time(old, new), growth(old, new), "", ""};
    print_line(sheet, columns(sheet, cells), 0,
               format("%s%s", printable(row->name), row->failed ? " (FAILED)" : ""));
}

static void print_runs(struct sheet *sheet, const struct diff *diff)
{
    print_heading(sheet, columns(sheet, (const char *[]){"old", "new", "change", "% old", "", ""}),
                  summary_title(diff->new, diff->old->ranks || diff->new->ranks));
    compared_rows rows = compare_summaries(diff);
    uint64_t all_ns = whole_ns(diff->new) / rank_count(diff->new);
    size_t place = 0, folded = 0;
    each (row, rows)
        if ((*row)->figure == DOMAIN_TIME &&
            folds(sheet, place++, UNFOLDED_DOMAINS, distance((*row)->old_ns, (*row)->new_ns),
                  all_ns))
            folded++;
        else
            print_row(sheet, *row);
    print_folded(sheet, folded);
}

static uint64_t time_of(const struct range *range, bool on_gpu)
{
    return on_gpu ? cost_of(range).gpu.ns : cost_of(range).total_ns;
}

static uint64_t count_of(const struct range *range, bool on_gpu)
{
    return on_gpu ? cost_of(range).gpu.ops : cost_of(range).calls;
}

static const char *counts(uint64_t old, uint64_t new)
{
    return old == new ? format("%" PRIu64, new) : format("%" PRIu64 " > %" PRIu64, old, new);
}

static void print_gpu_change(const struct sheet *sheet, const struct gpu_change *change)
{
    const struct gpu_row *old = change->old, *new = change->new;
    struct gpu_cost before = gpu_cost_of(old), after = gpu_cost_of(new);
    const char *cells[6] = {old ? as_duration(before.ns) : "-",
                            new ? as_duration(after.ns) : "-",
                            signed_time(before.ns, after.ns),
                            !old   ? "new"
                            : !new ? "gone"
                                   : growth(before.ns, after.ns),
                            "",
                            before.ops || after.ops ? counts(before.ops, after.ops) : ""};
    const char *figures = gpu_columns(sheet, cells);
    print_line(sheet, figures, 0, gpu_row_name(&change->about, room_after(sheet, figures)));
}

static void print_gpu_changes(struct sheet *sheet, const struct diff *diff, enum gpu_topic topic,
                              size_t unfolded)
{
    const struct gpu_table *table = &gpu_tables[topic];
    gpu_changes changes = compare_gpus(diff, topic);
    uint64_t all_ns = diff->least_percent < 0 ? 0 : diff->new->gpu.ns;
    size_t place = 0, folded = 0;
    if (changes.count)
        print_heading(
            sheet,
            gpu_columns(sheet, (const char *[]){"old", "new", "change", "% old", "",
                                                table->count_title ? table->count_title : ""}),
            table->title);
    each (at, changes) {
        uint64_t old_ns = gpu_cost_of((*at)->old).ns, new_ns = gpu_cost_of((*at)->new).ns;
        if (topic != GPU_TOTALS &&
            folds(sheet, place++, unfolded, distance(old_ns, new_ns), all_ns))
            folded++;
        else if (old_ns || new_ns)
            print_gpu_change(sheet, *at);
    }
    if (folded)
        print_line(sheet, gpu_columns(sheet, (const char *[]){"", "", "", "", "", ""}), 0,
                   format("(%zu more)", folded));
}

/* These come first: less time on the GPU would read as a gain, though the GPU may only wait more.
 */
static void print_idleness(struct sheet *sheet, const struct diff *diff)
{
    print_notes(sheet, STRINGS(gpu_diff_headline(diff)));
    for (enum gpu_topic topic = GPU_TOTALS; topic <= GPU_WAITS; topic++)
        print_gpu_changes(sheet, diff, topic, UNFOLDED_CAUSES);
}

static void print_change(const struct sheet *sheet, const struct change *change, bool on_gpu)
{
    const struct range *old = change->old, *new = change->new;
    uint64_t before = time_of(old, on_gpu), after = time_of(new, on_gpu);
    const char *cells[6] = {old ? as_time_of(old, before) : "-",
                            new ? as_time_of(new, after) : "-",
                            signed_time(before, after),
                            !old   ? "new"
                            : !new ? "gone"
                                   : growth(before, after),
                            on_gpu ? "" : signed_time(cost_of(old).self_ns, cost_of(new).self_ns),
                            counts(count_of(old, on_gpu), count_of(new, on_gpu))};
    print_line(sheet, columns(sheet, cells), 0,
               format("%s%s", title_of(old && old->is_throttled ? old : either(change)),
                      (on_gpu ? change->failed_on_gpu : change->failed) ? " (FAILED)" : ""));
}

static uint64_t size_of(const struct change *change, bool on_gpu)
{
    return distance(time_of(change->old, on_gpu), time_of(change->new, on_gpu));
}

/* One that failed is never folded. */
static void print_changes(struct sheet *sheet, struct diff diff, bool on_gpu)
{
    uint64_t all_ns = diff.least_percent < 0 ? 0 : on_gpu ? diff.new->gpu.ns : whole_ns(diff.new);
    size_t place = 0, folded = 0;
    print_heading(
        sheet,
        columns(sheet, (const char *[]){"old", "new", "change", "% old", on_gpu ? "" : "of self",
                                        on_gpu ? "ops" : "calls"}),
        on_gpu ? "range, on the GPU" : "range");
    each (change, diff.changes) {
        if (on_gpu && !count_of(change->old, true) && !count_of(change->new, true))
            continue;
        if (!(on_gpu ? change->failed_on_gpu : change->failed) &&
            folds(sheet, place++, UNFOLDED_CHANGES, size_of(change, on_gpu), all_ns))
            folded++;
        else
            print_change(sheet, change, on_gpu);
    }
    print_folded(sheet, folded);
}

static int by_gpu_change(const void *first, const void *second)
{
    return longest_first(size_of(first, true), size_of(second, true), either(first),
                         either(second));
}

static bool has_work_in_ranges(const struct diff *diff)
{
    each (change, diff->changes)
        if (count_of(change->old, true) || count_of(change->new, true))
            return true;
    return false;
}

void print_diff_text(FILE *out, struct diff diff)
{
    struct sheet sheet = {
        .out = out, .report.least_percent = diff.least_percent, .width = width_of(out)};
    print_wrapped(out,
                  format("nvgen: %s, the largest change first; times are summed over threads",
                         counted(diff.changes.count, "range")),
                  sheet.width);
    if (compares_gpus(&diff))
        print_idleness(&sheet, &diff);
    print_runs(&sheet, &diff);
    if (diff.changes.count)
        print_changes(&sheet, diff, false);
    if (diff.old->has_gpu && diff.new->has_gpu &&has_work_in_ranges(&diff)) {
        qsort(diff.changes.items, diff.changes.count, sizeof(struct change), by_gpu_change);
        print_changes(&sheet, diff, true);
    }
    print_gpu_changes(&sheet, &diff, GPU_KERNELS, UNFOLDED_KERNELS);
    print_gpu_changes(&sheet, &diff, GPU_OUTSIDE, UNFOLDED_CAUSES);
    if (compares_gpus(&diff))
        print_notes(&sheet, gpu_notes(diff.new));
    if (sheet.has_folded)
        print_notes(&sheet,
                    STRINGS("Small changes are folded; 'nvgen diff --min-percent 0' shows them."));
    print_notes(&sheet, diff.notes);
}
