/* What changed on the GPUs, for the text, the JSON and the page alike. */
#include "report/read/kernel_names.h"
#include "report/write/diff.h"
#include "report/write/formats.h"

bool compares_gpus(const struct diff *diff)
{
    return diff->old->gpu.ops && diff->new->gpu.ops;
}

struct gpu_cost gpu_cost_of(const struct gpu_row *row)
{
    return row ? row->cost : (struct gpu_cost){0};
}

static int by_change(const void *first, const void *second)
{
    const struct gpu_change *a = *(struct gpu_change *const *)first;
    const struct gpu_change *b = *(struct gpu_change *const *)second;
    uint64_t a_ns = distance(gpu_cost_of(a->old).ns, gpu_cost_of(a->new).ns);
    uint64_t b_ns = distance(gpu_cost_of(b->old).ns, gpu_cost_of(b->new).ns);
    return a_ns == b_ns ? strverscmp(a->about.name, b->about.name) : a_ns < b_ns ? 1 : -1;
}

static const char *key_of(const struct gpu_row *row)
{
    if (row->range)
        return format("%s %s", row->call ? row->call : "", key_of_range(row->range, true));
    return row->kernel ? row->kernel : row->call ? row->call : row->name;
}

static void add_side(gpu_changes *changes, struct map *known, gpu_rows rows, bool is_new)
{
    each (row, rows) {
        struct gpu_change *change = map_value(known, key_of(*row), struct gpu_change);
        if (!change->about.name)
            push(changes, change)->about = **row;
        *(is_new ? &change->new : &change->old) = *row;
    }
}

/* A kernel that replaces another may differ from it only in what each run's short name leaves out.
 */
static void name_kernels(gpu_changes changes, const struct diff *diff)
{
    strings names = {0};
    each (kernel, diff->old->kernels)
        push(&names, (*kernel)->name);
    each (kernel, diff->new->kernels)
        push(&names, (*kernel)->name);
    struct map short_names = short_kernel_names(names);
    each (change, changes)
        (*change)->about.name = map_get(&short_names, (*change)->about.kernel);
}

/* Such a table would repeat the totals, or the kernels. */
static bool says_nothing_new(const struct diff *diff, enum gpu_topic topic)
{
    if (topic == GPU_DEVICES)
        return diff->old->devices.count == 1 && diff->new->devices.count == 1;
    return topic == GPU_OUTSIDE && !diff->changes.count;
}

gpu_changes compare_gpus(const struct diff *diff, enum gpu_topic topic)
{
    gpu_changes changes = {0};
    struct map known = {0};
    if (!compares_gpus(diff) || says_nothing_new(diff, topic))
        return changes;
    add_side(&changes, &known, gpu_rows_of(diff->new, topic), true);
    add_side(&changes, &known, gpu_rows_of(diff->old, topic), false);
    if (topic >= GPU_KERNELS)
        name_kernels(changes, diff);
    if (topic != GPU_TOTALS)
        sort_list(changes, by_change);
    return changes;
}

const char *gpu_diff_headline(const struct diff *diff)
{
    const char *old = idle_percent(diff->old->devices), *new = idle_percent(diff->new->devices);
    const char *extent = extent_of_work(diff->new, "new ");
    bool is_one = diff->new->devices.count == 1;
    return format(
        "The %s idle for %s%% of %s time, %s.%s", is_one ? "GPU was" : "GPUs were", new,
        is_one ? "its" : "their",
        equal(old, new)
            ? "as before"
            : format("%s from %s%%", strtod(new, NULL) > strtod(old, NULL) ? "up" : "down", old),
        *extent ? extent : extent_of_work(diff->old, "old "));
}

static void put_side(json_t *item, const char *ns_key, const char *count_key,
                     const struct gpu_row *row)
{
    json_object_set_new(item, ns_key, row ? json_integer((json_int_t)row->cost.ns) : json_null());
    if (row && row->cost.ops)
        put_number(item, count_key, row->cost.ops);
}

json_t *describe_gpu_changes(const struct diff *diff)
{
    json_t *summary = json_object();
    put_text(summary, "headline", gpu_diff_headline(diff));
    json_object_set_new(summary, "notes", array_of(gpu_notes(diff->new)));
    json_t *tables = put_array(summary, "tables");
    for (enum gpu_topic topic = GPU_TOTALS; topic < GPU_TOPICS; topic++) {
        gpu_changes changes = compare_gpus(diff, topic);
        json_t *rows = changes.count ? add_gpu_table(tables, topic) : NULL;
        each (change, changes) {
            json_t *item = add_gpu_row(rows, &(*change)->about);
            put_side(item, "old_ns", "old_count", (*change)->old);
            put_side(item, "new_ns", "new_count", (*change)->new);
        }
    }
    return summary;
}
