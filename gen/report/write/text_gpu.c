/* The GPU's view as text: how busy the devices were and why, then ranges and what they launched. */
#include "report/write/gpu_summary.h"
#include "report/write/sheet.h"

#include <inttypes.h>

enum {
    UNFOLDED_DEVICES = 8,
    UNFOLDED_CAUSES = 5,
    UNFOLDED_RANGES = 20,
    UNFOLDED_KERNELS = 3,
    LISTED_SHARES = 4,
    ROOM_FOR_KINDS = 80,
    ROOM_FOR_HOST = 100
};

static const char *device_columns(const struct sheet *sheet, const char *const cells[7])
{
    const char *time = format("%9s %8s %6s", cells[0], cells[1], cells[2]);
    return sheet->width < ROOM_FOR_KINDS
               ? time
               : format("%s %8s %8s %8s %8s", time, cells[3], cells[4], cells[5], cells[6]);
}

static int idlest_first(const void *first, const void *second)
{
    const struct gpu_work *a = *(struct gpu_work *const *)first;
    const struct gpu_work *b = *(struct gpu_work *const *)second;
    if (a->time->idle_ns == b->time->idle_ns)
        return strverscmp(a->device, b->device);
    return a->time->idle_ns < b->time->idle_ns ? 1 : -1;
}

static void print_devices(struct sheet *sheet)
{
    gpu_works devices = {0};
    each (device, sheet->report.profile->devices)
        push(&devices, *device);
    sort_list(devices, idlest_first);
    print_heading(sheet,
                  device_columns(sheet, (const char *[]){"busy", "idle", "% idle", "compute",
                                                         "comm.", "copies", "exposed"}),
                  "device");
    for (size_t i = 0; i < devices.count; i++) {
        const struct device_time *time = devices.items[i]->time;
        if (sheet->report.least_percent < 0 && folds(sheet, i, UNFOLDED_DEVICES, 0, 0)) {
            print_line(sheet, device_columns(sheet, (const char *[]){"", "", "", "", "", "", ""}),
                       0, format("(%zu more)", devices.count - i));
            return;
        }
        const char *cells[7] = {as_duration(time->busy_ns),
                                as_duration(time->idle_ns),
                                idle_percent((gpu_works){&devices.items[i], .count = 1}),
                                as_duration(time->compute_ns),
                                as_duration(time->communication_ns),
                                as_duration(time->copy_ns),
                                as_duration(time->exposed_ns)};
        print_line(sheet, device_columns(sheet, cells), 0, printable(devices.items[i]->device));
    }
}

static uint64_t ns_from(gpu_rows rows, size_t first)
{
    uint64_t ns = 0;
    for (size_t i = first; i < rows.count; i++)
        ns += rows.items[i]->cost.ns;
    return ns;
}

static void print_causes(struct sheet *sheet, enum gpu_topic topic, const char *figure)
{
    gpu_rows rows = gpu_rows_of(sheet->report.profile, topic);
    uint64_t all_ns = sheet->report.least_percent < 0 ? 0 : ns_from(rows, 0);
    if (rows.count)
        print_heading(sheet, format("%9s %8s", figure, gpu_tables[topic].count_title),
                      gpu_tables[topic].title);
    for (size_t i = 0; i < rows.count; i++) {
        struct gpu_cost cost = rows.items[i]->cost;
        if (i + 1 < rows.count && folds(sheet, i, UNFOLDED_CAUSES, cost.ns, all_ns)) {
            print_line(sheet, format("%9s %8s", as_duration(ns_from(rows, i)), ""), 0,
                       format("(%zu more)", rows.count - i));
            return;
        }
        const char *figures =
            format("%9s %8s", as_duration(cost.ns), cost.ops ? format("%" PRIu64, cost.ops) : "");
        print_line(sheet, figures, 0, gpu_row_name(rows.items[i], room_after(sheet, figures)));
    }
}

static const char *columns(const struct sheet *sheet, const char *const cells[5])
{
    const char *gpu = format("%9s %6s %8s", cells[0], cells[1], cells[2]);
    return sheet->width < ROOM_FOR_HOST ? gpu : format("%s %9s %8s", gpu, cells[3], cells[4]);
}

static const char *no_figures(const struct sheet *sheet)
{
    return columns(sheet, (const char *[]){"", "", "", "", ""});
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

/* Of many devices that differ, only the two extremes are listed. */
static void print_kernel(const struct sheet *sheet, const struct gpu_row *row)
{
    gpu_works shares = row->devices;
    const char *device =
        shares.count == 1 ? printable(format("%s: ", shares.items[0]->device)) : "";
    int room = room_after(sheet, format("%s  %s", no_figures(sheet), device));
    print_work(sheet, row->cost, NULL, 1, format("%s%s", device, gpu_row_name(row, room)));
    bool lists_all = shares.count <= LISTED_SHARES || sheet->report.least_percent == 0;
    for (size_t i = 0; i < shares.count && shares.count > 1; i++)
        if (lists_all || i == 0 || i + 1 == shares.count)
            print_work(sheet, shares.items[i]->cost, NULL, 2,
                       printable(format("%son %s",
                                        lists_all ? ""
                                        : i       ? "least "
                                                  : "most ",
                                        shares.items[i]->device)));
}

static void print_own_kernels(struct sheet *sheet, gpu_works kernels, size_t unfolded)
{
    const struct profile *profile = sheet->report.profile;
    gpu_rows rows = kernel_rows(profile, own_works(kernels));
    for (size_t i = 0; i < rows.count; i++) {
        if (i + 1 < rows.count &&
            folds(sheet, i, unfolded, rows.items[i]->cost.ns, profile->gpu.ns)) {
            struct gpu_cost left = {.ns = ns_from(rows, i)};
            for (size_t j = i; j < rows.count; j++)
                left.ops += rows.items[j]->cost.ops;
            print_work(sheet, left, NULL, 1, format("(%zu more)", rows.count - i));
            return;
        }
        print_kernel(sheet, rows.items[i]);
    }
}

/* Of ranges with the same work, the outer is the longer, so the one with the kernels comes last. */
static int outer_first(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return a->cost.gpu.ns == b->cost.gpu.ns
               ? longest_node_first(first, second)
               : longest_first(a->cost.gpu.ns, b->cost.gpu.ns, a->range, b->range);
}

/* Past the first rows, a range is shown for what it launched itself: those around it add nothing.
 */
static void print_launchers(struct sheet *sheet)
{
    struct profile *profile = sheet->report.profile;
    nodes rows = rows_of(profile, VIEW_GPU);
    sort_list(rows, outer_first);
    size_t folded = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct range *range = rows.items[i]->range;
        struct gpu_cost cost =
            sheet->report.least_percent < 0 ? range->cost.own_gpu : range->cost.gpu;
        if (folds(sheet, i, UNFOLDED_RANGES, cost.ns, profile->gpu.ns)) {
            folded++;
            continue;
        }
        print_work(sheet, range->cost.gpu, &range->cost, 0, title_of(range));
        print_own_kernels(sheet, range->kernels, UNFOLDED_KERNELS);
    }
    if (folded)
        print_line(sheet, no_figures(sheet), 0, format("(%zu more)", folded));
}

void print_gpu(struct sheet *sheet)
{
    const struct profile *profile = sheet->report.profile;
    if (profile->gpu.ops) {
        print_notes(sheet, STRINGS(gpu_headline(profile)));
        print_devices(sheet);
        print_causes(sheet, GPU_IDLE, "idle");
    }
    print_causes(sheet, GPU_WAITS, "waited");
    if (!profile->gpu.ops) {
        print_notes(sheet, STRINGS("No GPU work was launched."));
        return;
    }
    print_heading(sheet, columns(sheet, (const char *[]){"GPU", "% GPU", "ops", "host", "calls"}),
                  "range, and the kernels that it launched itself");
    print_launchers(sheet);
    if (profile->gpu_outside.ops)
        print_work(sheet, profile->gpu_outside, NULL, 0, "(outside any range)");
    print_own_kernels(sheet, profile->kernels,
                      profile->ranges.count ? UNFOLDED_KERNELS : UNFOLDED_RANGES);
}
