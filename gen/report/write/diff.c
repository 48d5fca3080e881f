#include "report/write/diff.h"

#include "report/write/formats.h"

#include <stdlib.h>

enum { DIFF_FORMAT = 1 };

struct cost cost_of(const struct range *range)
{
    return range ? range->cost : (struct cost){0};
}

uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Gives each new range that is still alone one of the old. Returns those that are left. */
static range_list pair(struct diff *diff, range_list old, bool with_kind)
{
    struct map alone = {0};
    range_list left = {0};
    each (change, diff->changes)
        if (!change->old)
            *map_slot(&alone, key_of_range(change->new, with_kind)) = change;
    each (range, old) {
        struct change *change = map_get(&alone, key_of_range(*range, with_kind));
        if (change && !change->old)
            change->old = *range;
        else
            push(&left, *range);
    }
    return left;
}

static int by_change(const void *first, const void *second)
{
    struct cost a[] = {cost_of(((const struct change *)first)->old),
                       cost_of(((const struct change *)first)->new)};
    struct cost b[] = {cost_of(((const struct change *)second)->old),
                       cost_of(((const struct change *)second)->new)};
    uint64_t a_ns = distance(a[0].total_ns, a[1].total_ns);
    uint64_t b_ns = distance(b[0].total_ns, b[1].total_ns);
    return a_ns == b_ns
               ? longest_first(distance(a[0].calls, a[1].calls), distance(b[0].calls, b[1].calls),
                               either(first), either(second))
               : (a_ns < b_ns ? 1 : -1);
}

struct diff compare_runs(inputs old, inputs new, double limit_percent, double least_percent)
{
    struct diff diff = {side_of(old), side_of(new), .limit_percent = limit_percent,
                        .least_percent = least_percent};
    diff.old = diff.old_side.least;
    diff.new = diff.new_side.least;
    each (range, diff.new->ranges)
        push(&diff.changes, {.new = *range});
    /* One label may be of two kinds in a run, or may have changed its kind. */
    range_list gone = pair(&diff, pair(&diff, diff.old->ranges, true), false);
    each (range, gone)
        push(&diff.changes, {.old = *range});
    if (diff.changes.count)
        qsort(diff.changes.items, diff.changes.count, sizeof(struct change), by_change);
    diff.notes = notes_on_sides(&diff);
    if (limit_percent >= 0)
        judge(&diff);
    return diff;
}

static json_t *describe_side(const struct side *side)
{
    const struct profile *profile = side->least;
    json_t *about = describe_run(profile);
    put_text(about, "command", profile->command);
    put_number(about, "runs", side->counted.count);
    put_number(about, "processes", profile->processes);
    put_number(about, "ranks", profile->ranks);
    json_object_set_new(about, "notes", array_of(notes_of(profile)));
    return about;
}

static json_t *describe_summary(const struct diff *diff)
{
    json_t *summary = json_object();
    put_text(summary, "title", summary_title(diff->new, diff->old->ranks || diff->new->ranks));
    json_t *array = put_array(summary, "rows");
    compared_rows rows = compare_summaries(diff);
    each (row, rows) {
        json_t *item = add_object(array);
        put_text(item, "figure", figure_names[(*row)->figure]);
        put_text(item, "name", (*row)->name);
        put_number(item, "old_ns", (*row)->old_ns);
        put_number(item, "new_ns", (*row)->new_ns);
        put_flag(item, "failed", (*row)->failed);
    }
    return summary;
}

void print_diff_json(FILE *out, struct diff diff)
{
    json_t *about = json_object();
    put_number(about, "format", DIFF_FORMAT);
    json_object_set_new(about, "old", describe_side(&diff.old_side));
    json_object_set_new(about, "new", describe_side(&diff.new_side));
    json_object_set_new(about, "summary", describe_summary(&diff));
    if (compares_gpus(&diff))
        json_object_set_new(about, "gpu_summary", describe_gpu_changes(&diff));
    json_object_set_new(about, "notes", array_of(diff.notes));
    json_object_set_new(about, "failures", array_of(diff.failures));
    fputc('{', out);
    json_dumpf(about, out, JSON_EMBED);
    fputs(",\n \"ranges\": [", out);
    each (change, diff.changes) {
        json_t *item = json_object();
        put_text(item, "domain", either(change)->domain);
        put_text(item, "label", either(change)->label);
        json_object_set_new(item, "old",
                            change->old ? describe_range(diff.old, change->old, diff.lists)
                                        : json_null());
        json_object_set_new(item, "new",
                            change->new ? describe_range(diff.new, change->new, diff.lists)
                                        : json_null());
        json_object_set_new(item, "change_ns",
                            json_integer((json_int_t)(cost_of(change->new).total_ns -
                                                      cost_of(change->old).total_ns)));
        put_flag(item, "failed", change->failed || change->failed_on_gpu);
        print_item(out, item, change == diff.changes.items);
    }
    fputs("]}\n", out);
}
