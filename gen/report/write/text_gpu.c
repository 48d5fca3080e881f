/* The GPU's view as text: ranges by the time of what they launched. */
#include "report/write/sheet.h"

#include <inttypes.h>

enum { UNFOLDED_RANGES = 20, UNFOLDED_KERNELS = 5, ROOM_FOR_HOST = 80 };

static const char *columns(const struct sheet *sheet, const char *const cells[5])
{
    const char *gpu = format("%9s %6s %8s", cells[0], cells[1], cells[2]);
    return sheet->width < ROOM_FOR_HOST ? gpu : format("%s %9s %8s", gpu, cells[3], cells[4]);
}

static void print_work(const struct sheet *sheet, struct gpu_cost cost, const struct cost *host,
                       size_t depth, const char *name)
{
    const char *cells[5] = {as_duration(cost.ns),
                            as_percent(cost.ns, sheet->report.profile->gpu.ns),
                            format("%" PRIu64, cost.ops), host ? as_duration(host->total_ns) : "",
                            host ? format("%" PRIu64, host->calls) : ""};
    print_line(sheet, columns(sheet, cells), depth, name);
}

static void print_kernels(struct sheet *sheet, const struct range *range)
{
    const struct profile *whole = whole_of(sheet->report.profile);
    struct gpu_cost left = range->cost.gpu;
    for (size_t i = 0; i < range->kernels.count; i++) {
        const struct gpu_work *work = range->kernels.items[i];
        if (i + 1 < range->kernels.count &&
            folds(sheet, i, UNFOLDED_KERNELS, work->cost.ns,
                  sheet->report.least_percent < 0 ? 0 : sheet->report.profile->gpu.ns)) {
            print_work(sheet, left, NULL, 1, format("(%zu more)", range->kernels.count - i));
            return;
        }
        print_work(sheet, work->cost, NULL, 1,
                   printable(whole->devices.count > 1 ? format("%s: %s", work->device, work->name)
                                                      : work->name));
        left.ns -= work->cost.ns;
        left.ops -= work->cost.ops;
    }
}

void print_gpu(struct sheet *sheet)
{
    struct profile *profile = sheet->report.profile;
    nodes rows = rows_of(profile, VIEW_GPU);
    print_heading(sheet, columns(sheet, (const char *[]){"GPU", "% GPU", "ops", "host", "calls"}),
                  "range, and what it launched");
    for (size_t i = 0; i < rows.count; i++) {
        const struct range *range = rows.items[i]->range;
        if (folds(sheet, i, UNFOLDED_RANGES, range->cost.gpu.ns,
                  sheet->report.least_percent < 0 ? 0 : profile->gpu.ns)) {
            print_line(sheet, columns(sheet, (const char *[]){"", "", "", "", ""}), 0,
                       format("(%zu more)", rows.count - i));
            break;
        }
        print_work(sheet, range->cost.gpu, &range->cost, 0, title_of(range));
        print_kernels(sheet, range);
    }
    print_work(sheet, profile->gpu_outside, NULL, 0, "(outside any range)");
    each (device, profile->devices)
        print_work(sheet, (*device)->cost, NULL, 0,
                   printable(format("(all on %s)", (*device)->device)));
}
