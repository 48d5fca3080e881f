#include "report/write/gpu_summary.h"

#include "report/write/sheet.h"

#include <sys/param.h>

enum { ROWS_IN_JSON = 10 };

/* Devices differ where one takes so many times as long as another, and that matters to the run. */
#define UNEVEN 1.25

const struct gpu_table gpu_tables[] = {
    [GPU_TOTALS] = {"totals", "all devices", NULL},
    [GPU_DEVICES] = {"devices", "device", NULL},
    [GPU_IDLE] = {"idle", "range whose own code left the GPU idle", "calls"},
    [GPU_WAITS] = {"waits", "CUDA call, and its range", "calls"},
    [GPU_KERNELS] = {"kernels", "kernel", "ops"},
    [GPU_OUTSIDE] = {"outside", "kernel outside any range", "ops"}};

static void add_row(gpu_rows *rows, struct gpu_row row)
{
    *push(rows, NEW(struct gpu_row)) = row;
}

static void add_time_row(gpu_rows *rows, const char *name, uint64_t ns)
{
    add_row(rows, (struct gpu_row){name, .cost.ns = ns});
}

static int longest_row_first(const void *first, const void *second)
{
    const struct gpu_row *a = *(struct gpu_row *const *)first;
    const struct gpu_row *b = *(struct gpu_row *const *)second;
    return a->cost.ns == b->cost.ns  ? strverscmp(a->name, b->name)
           : a->cost.ns < b->cost.ns ? 1
                                     : -1;
}

static struct device_time time_of_all(gpu_works devices)
{
    struct device_time sum = {0};
    each (device, devices) {
        const struct device_time *time = (*device)->time;
        sum.busy_ns += time->busy_ns;
        sum.idle_ns += time->idle_ns;
        sum.compute_ns += time->compute_ns;
        sum.communication_ns += time->communication_ns;
        sum.copy_ns += time->copy_ns;
        sum.exposed_ns += time->exposed_ns;
    }
    return sum;
}

const char *idle_percent(gpu_works devices)
{
    struct device_time time = time_of_all(devices);
    return as_percent(time.idle_ns, time.busy_ns + time.idle_ns);
}

static void add_totals(gpu_rows *rows, const struct profile *profile)
{
    struct device_time time = time_of_all(profile->devices);
    add_time_row(rows, "idle", time.idle_ns);
    add_time_row(rows, "busy", time.busy_ns);
    add_time_row(rows, "compute", time.compute_ns);
    add_time_row(rows, "communication", time.communication_ns);
    add_time_row(rows, "copies", time.copy_ns);
    add_time_row(rows, "exposed", time.exposed_ns);
    add_time_row(rows, "work outside any range", profile->gpu_outside.ns);
}

static void add_devices(gpu_rows *rows, const struct profile *profile)
{
    each (at, profile->devices) {
        add_time_row(rows, format("%s idle", (*at)->device), (*at)->time->idle_ns);
        add_time_row(rows, format("%s busy", (*at)->device), (*at)->time->busy_ns);
    }
}

static void add_idle(gpu_rows *rows, const struct profile *profile)
{
    each (at, profile->ranges)
        if ((*at)->cost.own_idle_ns)
            add_row(rows, (struct gpu_row){title_of(*at),
                                           {(*at)->cost.own_idle_ns, (*at)->cost.calls},
                                           .range = *at});
    if (profile->idle_outside_ns && whole_of(profile)->ranges.count)
        add_time_row(rows, "(outside any range)", profile->idle_outside_ns);
}

static void add_calls(gpu_rows *rows, gpu_works calls, const struct range *range, const char *where)
{
    each (call, calls)
        if ((*call)->own.ops)
            add_row(rows, (struct gpu_row){format("%s%s", (*call)->name, where), (*call)->own,
                                           range, .call = (*call)->name});
}

static void add_waits(gpu_rows *rows, const struct profile *profile)
{
    each (range, profile->ranges)
        if ((*range)->cuda_calls.count)
            add_calls(rows, (*range)->cuda_calls, *range, format(" in %s", title_of(*range)));
    add_calls(rows, profile->cuda_calls, NULL,
              whole_of(profile)->ranges.count ? " outside any range" : "");
}

static bool do_devices_differ(const struct profile *profile, gpu_works shares)
{
    if (shares.count < profile->devices.count)
        return true;
    double most = (double)shares.items[0]->cost.ns;
    double least = (double)shares.items[shares.count - 1]->cost.ns;
    return most > UNEVEN * least &&
           100 * (most - least) * (double)shares.count >= USUAL_PERCENT * (double)profile->gpu.ns;
}

gpu_rows kernel_rows(const struct profile *profile, gpu_works kernels)
{
    gpu_rows rows = {0};
    struct map known = {0};
    each (at, kernels) {
        struct gpu_row *row = map_value(&known, (*at)->name, struct gpu_row);
        if (!row->name)
            *push(&rows, row) = (struct gpu_row){(*at)->short_name, .kernel = (*at)->name};
        row->cost.ns += (*at)->cost.ns;
        row->cost.ops += (*at)->cost.ops;
        push(&row->devices, *at);
    }
    each (row, rows)
        if (!do_devices_differ(profile, (*row)->devices))
            (*row)->devices = (gpu_works){0};
    sort_list(rows, longest_row_first);
    return rows;
}

gpu_rows gpu_rows_of(const struct profile *profile, enum gpu_topic topic)
{
    static void (*const adders[])(gpu_rows *, const struct profile *) = {add_totals, add_devices,
                                                                         add_idle, add_waits};
    if (topic >= GPU_KERNELS)
        return kernel_rows(profile,
                           topic == GPU_KERNELS ? profile->kernels : own_works(profile->kernels));
    gpu_rows rows = {0};
    adders[topic](&rows, profile);
    if (topic != GPU_TOTALS)
        sort_list(rows, longest_row_first);
    return rows;
}

static const char *without_namespaces(const char *name, int room)
{
    while (strlen(name) > (size_t)room && name_length(name) &&
           starts_with(name + name_length(name), "::"))
        name += name_length(name) + strlen("::");
    return name;
}

const char *gpu_row_name(const struct gpu_row *row, int room)
{
    enum { LEAST_LABEL = 12 };
    if (row->kernel)
        return printable(without_namespaces(row->name, room));
    int left = row->call && row->range ? room - (int)strlen(row->call) - (int)strlen(" in ") : 0;
    return printable(left < LEAST_LABEL
                         ? row->name
                         : format("%s in %s", row->call, fitted(title_of(row->range), left)));
}

/* A device that is never idle between its first operation and its last may still have had nothing
 * to do for most of the run, and the ranges are blamed for that time too. */
const char *extent_of_work(const struct profile *profile, const char *side)
{
    uint64_t ns = 0;
    each (device, profile->devices)
        ns = MAX(ns, (*device)->time->busy_ns + (*device)->time->idle_ns);
    if (ns >= profile->wall_ns / 10 * 9)
        return "";
    return format(" That time, from the first operation to the last, is %s%s of the %s%s's %s.",
                  profile->devices.count > 1 ? "at most " : "", duration_in_sentence(ns), side,
                  profile->window.label ? "window" : "run", duration_in_sentence(profile->wall_ns));
}

/* A part has only its own operations, and those of other parts may have run between them. */
const char *gpu_headline(const struct profile *profile)
{
    size_t count = profile->devices.count;
    const char *subject = count > 1 ? counted(count, "GPU") : "GPU";
    const char *share =
        format("%s%% of %s time", idle_percent(profile->devices), count > 1 ? "their" : "its");
    if (!profile->whole)
        return format("The %s %s idle for %s.%s", subject, count > 1 ? "were" : "was", share,
                      extent_of_work(profile, ""));
    return format("The %s ran nothing of this %s for %s.", subject,
                  profile->part.thread      ? "thread"
                  : profile->part.rank >= 0 ? "rank"
                                            : "process",
                  share);
}

strings gpu_notes(const struct profile *profile)
{
    strings notes = STRINGS("A device's time runs from its first operation to its last. "
                            "Communication is NCCL's kernels. Exposed is the time of communication "
                            "and copies that no other kernel hid.");
    if (profile->ranges.count)
        push(&notes,
             "A range leaves the GPU idle while it is the innermost and nothing of its process "
             "runs on any device, also before the first operation and after the last.");
    return notes;
}

json_t *add_gpu_table(json_t *tables, enum gpu_topic topic)
{
    json_t *table = add_object(tables);
    put_text(table, "key", gpu_tables[topic].key);
    put_text(table, "title", gpu_tables[topic].title);
    if (gpu_tables[topic].count_title)
        put_text(table, "count_title", gpu_tables[topic].count_title);
    return put_array(table, "rows");
}

json_t *add_gpu_row(json_t *rows, const struct gpu_row *row)
{
    json_t *item = add_object(rows);
    put_text(item, "name", row->name);
    if (row->range) {
        put_text(item, "domain", row->range->domain);
        put_text(item, "label", row->range->label);
    }
    if (row->call || row->kernel)
        put_text(item, row->call ? "call" : "kernel", row->call ? row->call : row->kernel);
    return item;
}

static void put_cost(json_t *item, struct gpu_cost cost)
{
    put_number(item, "ns", cost.ns);
    if (cost.ops)
        put_number(item, "count", cost.ops);
}

static void describe_row(json_t *rows, const struct gpu_row *row)
{
    json_t *item = add_gpu_row(rows, row);
    put_cost(item, row->cost);
    json_t *devices = row->devices.count ? put_array(item, "devices") : NULL;
    each (share, row->devices) {
        json_t *device = add_object(devices);
        put_text(device, "device", (*share)->device);
        put_cost(device, (*share)->cost);
    }
}

json_t *describe_gpu_summary(const struct profile *profile)
{
    json_t *summary = json_object();
    put_text(summary, "headline", gpu_headline(profile));
    json_object_set_new(summary, "notes", array_of(gpu_notes(profile)));
    json_t *tables = put_array(summary, "tables");
    for (enum gpu_topic topic = GPU_IDLE; topic <= GPU_KERNELS; topic++) {
        gpu_rows rows = gpu_rows_of(profile, topic);
        json_t *array = rows.count ? add_gpu_table(tables, topic) : NULL;
        for (size_t i = 0; i < rows.count && (i < ROWS_IN_JSON || topic == GPU_KERNELS); i++)
            describe_row(array, rows.items[i]);
    }
    return summary;
}
