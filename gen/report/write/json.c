/* The report as JSON. A tree is written piece by piece: it may be too deep for recursion. */
#include "base/json.h"
#include "report/write/formats.h"
#include "report/write/gpu_summary.h"
#include "report/write/summary.h"

#include <stdlib.h>

/* jq and Python refuse JSON that nests much deeper. */
enum { REPORT_FORMAT = 1, DEEPEST_FOR_READERS = 64, LONGEST_PATH = 256 };

static void put_gpu_cost(json_t *object, struct gpu_cost cost)
{
    put_number(object, "gpu_ns", cost.ns);
    put_number(object, "gpu_ops", cost.ops);
}

static void put_device_time(json_t *object, const struct device_time *time)
{
    put_number(object, "busy_ns", time->busy_ns);
    put_number(object, "idle_ns", time->idle_ns);
    put_number(object, "compute_ns", time->compute_ns);
    put_number(object, "communication_ns", time->communication_ns);
    put_number(object, "copy_ns", time->copy_ns);
    put_number(object, "exposed_ns", time->exposed_ns);
}

static void put_works(json_t *object, const char *key, gpu_works works)
{
    json_t *array = put_array(object, key);
    each (work, works) {
        json_t *item = add_object(array);
        put_text(item, "name", (*work)->name);
        if ((*work)->short_name)
            put_text(item, "short_name", (*work)->short_name);
        put_text(item, "device", (*work)->device);
        put_gpu_cost(item, (*work)->cost);
        if ((*work)->time)
            put_device_time(item, (*work)->time);
    }
}

static void put_calls(json_t *object, const char *key, gpu_works calls)
{
    json_t *array = put_array(object, key);
    each (call, calls) {
        json_t *item = add_object(array);
        put_text(item, "name", (*call)->name);
        put_number(item, "calls", (*call)->cost.ops);
        put_number(item, "total_ns", (*call)->cost.ns);
    }
}

static json_t *describe(const struct profile *profile, const struct range *range,
                        const struct cost *cost, bool with_ranks)
{
    json_t *object = json_object();
    put_text(object, "domain", range->domain);
    put_text(object, "label", range->label);
    put_number(object, "calls", cost->calls);
    put_number(object, "total_ns", cost->total_ns);
    put_number(object, "self_ns", cost->self_ns);
    if (profile->has_gpu)
        put_gpu_cost(object, cost->gpu);
    if (profile->has_gpu && range->kind == TRACE_SCOPED) {
        put_number(object, "gpu_idle_ns", cost->idle_ns);
        put_number(object, "gpu_own_idle_ns", cost->own_idle_ns);
    }
    if (profile->ranks && with_ranks) {
        put_number(object, "mean_ns", mean_ns(profile, cost));
        put_number(object, "max_ns", cost->max_ns);
        put_number(object, "max_rank", (uint64_t)cost->max_rank);
        json_object_set_new(object, "imbalance", json_real(imbalance(profile, cost)));
    }
    return object;
}

void print_item(FILE *out, json_t *item, bool is_first)
{
    fputs(is_first ? "\n  " : ",\n  ", out);
    json_dumpf(item, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    json_decref(item);
}

json_t *describe_range(const struct profile *profile, const struct range *range,
                       enum range_lists lists)
{
    json_t *object = describe(profile, range, &range->cost, true);
    put_text(object, "kind", trace_kind_names[range->kind]);
    put_flag(object, "throttled", range->is_throttled);
    if (range->counted_calls)
        put_number(object, "timed_calls", range->cost.calls - range->counted_calls);
    if (range->uncertain_ns)
        put_number(object, "uncertain_ns", range->uncertain_ns);
    put_text(object, "category", *range->category ? range->category : NULL);
    if (range->per_call.count) {
        json_t *times = json_object();
        put_number(times, "min_ns", range->per_call.min_ns);
        put_number(times, "median_ns", quantile_ns(&range->per_call, 50));
        put_number(times, "p99_ns", quantile_ns(&range->per_call, 99));
        put_number(times, "max_ns", range->per_call.max_ns);
        json_object_set_new(object, "per_call", times);
    }
    if (lists == NO_LISTS)
        return object;
    if (profile->has_gpu && lists == ALL_LISTS)
        put_works(object, "kernels", range->kernels);
    if (profile->has_gpu)
        put_works(object, "own_kernels", own_works(range->kernels));
    if (has_cuda_calls(profile)) {
        put_calls(object, "cuda_calls", range->cuda_calls);
        put_calls(object, "own_cuda_calls", own_works(range->cuda_calls));
    }
    return object;
}

static void print_tree(FILE *out, struct profile *profile, enum view view, size_t deepest)
{
    size_t open = 0;
    nodes rows = rows_of(profile, view);
    each (at, rows) {
        if ((*at)->depth >= deepest)
            continue;
        bool has_sibling = open > (*at)->depth;
        for (; open > (*at)->depth; open--)
            fputs("]}", out);
        fputs(has_sibling ? ",\n  {" : "\n  {", out);
        json_t *row = describe(profile, (*at)->range, &(*at)->cost, view == VIEW_TOP_DOWN || !open);
        json_dumpf(row, out, JSON_EMBED | JSON_REAL_PRECISION(6));
        json_decref(row);
        fputs(", \"children\": [", out);
        open++;
    }
    for (; open; open--)
        fputs("]}", out);
}

json_t *array_of(strings texts)
{
    json_t *array = json_array();
    each (text, texts)
        add_text(array, *text);
    return array;
}

static void print_memory(FILE *out, const struct profile *profile)
{
    each (at, profile->spaces) {
        const struct space *space = *at;
        json_t *object = json_object();
        put_text(object, "domain", space->domain);
        put_text(object, "label", space->label);
        put_number(object, "peak_bytes", space->peak_bytes);
        if (profile->ranks && space->rank >= 0)
            put_number(object, "rank", (uint64_t)space->rank);
        json_t *holders = put_array(object, "at_peak");
        each (holder, space->at_peak) {
            json_t *item = add_object(holders);
            json_object_set_new(item, "path", array_of(path_of(holder->node, LONGEST_PATH)));
            put_number(item, "bytes", holder->bytes);
        }
        print_item(out, object, at == profile->spaces.items);
    }
}

static void print_problems(FILE *out, const struct profile *profile)
{
    each (at, profile->problems) {
        json_t *object = json_object();
        put_text(object, "kind", (*at)->kind);
        put_text(object, "domain", (*at)->domain);
        put_text(object, "label", (*at)->label);
        put_number(object, "count", (*at)->count);
        print_item(out, object, at == profile->problems.items);
    }
}

json_t *describe_run(const struct profile *profile)
{
    json_t *about = json_object();
    put_flag(about, "running", profile->is_running);
    if (profile->ending.has_status)
        put_number(about, "status", (uint64_t)profile->ending.status);
    if (profile->wall_ns) {
        put_number(about, "wall_ns", profile->wall_ns);
        put_number(about, "outside_ns", profile->outside_ns);
    }
    put_number(about, "overhead_ns", profile->overhead_ns);
    if (profile->has_gpu) {
        put_gpu_cost(about, profile->gpu);
        put_number(about, "gpu_outside_ns", profile->gpu_outside.ns);
        put_number(about, "gpu_idle_outside_ns", profile->idle_outside_ns);
        put_works(about, "devices", profile->devices);
        put_works(about, "kernels", profile->kernels);
        put_works(about, "outside_kernels", own_works(profile->kernels));
    }
    if (has_cuda_calls(profile)) {
        put_calls(about, "cuda_calls", profile->cuda_calls);
        put_calls(about, "outside_cuda_calls", own_works(profile->cuda_calls));
    }
    json_t *domains = put_array(about, "domains");
    each (time, profile->domains) {
        json_t *item = add_object(domains);
        put_text(item, "domain", (*time)->domain);
        put_number(item, "self_ns", (*time)->self_ns);
        if (profile->ranks)
            put_number(item, "mean_ns", (*time)->mean_ns);
    }
    return about;
}

static void put_summary(json_t *about, const struct profile *profile)
{
    json_t *summary = json_object();
    put_text(summary, "title", summary_title(profile, profile->ranks));
    put_text(summary, "shares", meaning_of_shares(profile));
    json_t *array = put_array(summary, "rows");
    summary_rows rows = summary_of(profile);
    each (row, rows) {
        json_t *item = add_object(array);
        put_text(item, "figure", figure_names[row->figure]);
        put_text(item, "name", row->name);
        put_number(item, "ns", row->ns);
    }
    json_object_set_new(about, "summary", summary);
}

static json_t *describe_part(struct part part, bool is_thread)
{
    json_t *about = json_object();
    json_object_set_new(about, "rank", part.rank < 0 ? json_null() : json_integer(part.rank));
    put_number(about, "pid", part.pid);
    if (is_thread)
        put_number(about, "thread", part.thread);
    put_text(about, "name", part.name);
    put_text(about, "title", name_of_part(part));
    return about;
}

static void print_positions(FILE *out, const struct profile *profile)
{
    each (position, profile->positions) {
        json_t *item = describe_part(position->part, true);
        put_text(item, "host", position->host);
        json_object_set_new(
            item, "path",
            array_of(position->node ? path_of(position->node, LONGEST_PATH) : (strings){0}));
        if (position->counted)
            put_text(item, "throttled_call", position->counted->range->label);
        put_number(item, "for_ns", position->for_ns);
        put_number(item, "since_unix_ns", position->since_unix_ns);
        print_item(out, item, position == profile->positions.items);
    }
}

/* What a part has, like the whole. The object stays open. */
static void print_figures(FILE *out, json_t *about, struct report report)
{
    struct profile *profile = report.profile;
    enum view view = report.view;
    json_object_update_new(about, describe_run(profile));
    put_summary(about, profile);
    if (profile->gpu.ops)
        json_object_set_new(about, "gpu_summary", describe_gpu_summary(profile));
    fputc('{', out);
    json_dumpf(about, out, JSON_EMBED);
    json_decref(about);
    fputs(",\n \"ranges\": [", out);
    each (at, profile->ranges)
        print_item(out, describe_range(profile, *at, report.lists), at == profile->ranges.items);
    fputs("],\n \"tree\": [", out);
    print_tree(out, profile, VIEW_TOP_DOWN, view == VIEW_FLAT ? DEEPEST_FOR_READERS : SIZE_MAX);
    if (view == VIEW_BOTTOM_UP) {
        fputs("],\n \"bottom_up\": [", out);
        print_tree(out, profile, VIEW_BOTTOM_UP, SIZE_MAX);
    }
    fputs("],\n \"memory\": [", out);
    print_memory(out, profile);
    fputc(']', out);
}

static void print_parts(FILE *out, struct report report)
{
    const struct profile *profile = report.profile;
    each (at, profile->parts) {
        json_t *about = describe_part((*at)->part, profile->reading.by == BY_THREAD);
        fputs(at == profile->parts.items ? "\n" : ",\n", out);
        report.profile = *at;
        print_figures(out, about, report);
        fputc('}', out);
    }
}

static json_t *describe_window(struct window_option window)
{
    json_t *about = json_object();
    put_text(about, "label", window.label);
    put_number(about, "first", window.first);
    json_object_set_new(about, "last",
                        window.last ? json_integer((json_int_t)window.last) : json_null());
    return about;
}

void print_json(FILE *out, struct report report)
{
    struct profile *profile = report.profile;
    json_set_alloc_funcs(malloc,
                         free); /* in the arena, the rows would take more than the profile */
    json_t *about = json_object();
    put_number(about, "format", REPORT_FORMAT);
    put_number(about, "processes", profile->processes);
    put_number(about, "ranks", profile->ranks);
    json_t *damaged = put_array(about, "damaged_ranks");
    each (rank, profile->damaged_ranks)
        json_array_append_new(damaged, json_integer(*rank));
    put_text(about, "command", profile->command);
    if (profile->window.label)
        json_object_set_new(about, "window", describe_window(profile->window));
    json_object_set_new(about, "threads", array_of(profile->threads));
    json_object_set_new(about, "notes", array_of(notes_of(profile)));
    print_figures(out, about, report);
    if (profile->is_running) {
        fputs(",\n \"positions\": [", out);
        print_positions(out, profile);
        fputc(']', out);
    }
    if (profile->reading.by) {
        fputs(",\n \"parts\": [", out);
        print_parts(out, report);
        fputc(']', out);
    }
    fprintf(out, ",\n \"peak_rss_bytes\": %ju,\n \"problems\": [",
            (uintmax_t)profile->peak_rss_bytes);
    print_problems(out, profile);
    fputs("]}\n", out);
    json_use_arena();
}
