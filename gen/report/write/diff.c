#include "report/write/diff.h"

#include "report/write/formats.h"

#include <stdlib.h>

enum { DIFF_FORMAT = 1, JUDGED_PERCENT = 1 };

struct cost cost_of(const struct range *range)
{
    return range ? range->cost : (struct cost){0};
}

uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static const char *key_of(const struct range *range, bool with_kind)
{
    return format("%d %zu %s%s", with_kind ? (int)range->kind : -1, strlen(range->domain),
                  range->domain, range->label);
}

/* Gives each new range that is still alone one of the old. Returns those that are left. */
static range_list pair(struct diff *diff, range_list old, bool with_kind)
{
    struct map alone = {0};
    range_list left = {0};
    each (change, diff->changes)
        if (!change->old)
            *map_slot(&alone, key_of(change->new, with_kind)) = change;
    each (range, old) {
        struct change *change = map_get(&alone, key_of(*range, with_kind));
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

struct share {
    uint64_t ns, of_ns;
};

static bool is_judged(struct share share)
{
    return share.ns && 100 * (double)share.ns >= JUDGED_PERCENT * (double)share.of_ns;
}

static bool fails(struct diff *diff, struct share old, struct share new)
{
    if (diff->limit_percent < 0 || !(is_judged(old) || is_judged(new)))
        return false;
    diff->has_judged = true;
    return 100 * ((double)new.ns - (double)old.ns) > diff->limit_percent * (double)old.ns;
}

struct diff compare_profiles(const struct profile *old, const struct profile *new,
                             double limit_percent)
{
    struct diff diff = {old, new, .limit_percent = limit_percent};
    each (range, new->ranges)
        push(&diff.changes, {.new = *range});
    /* One label may be of two kinds in a run, or may have changed its kind. */
    range_list gone = pair(&diff, pair(&diff, old->ranges, true), false);
    each (range, gone)
        push(&diff.changes, {.old = *range});
    if (diff.changes.count)
        qsort(diff.changes.items, diff.changes.count, sizeof(struct change), by_change);

    uint64_t old_ns = whole_ns(old), new_ns = whole_ns(new);
    each (change, diff.changes) {
        struct cost before = cost_of(change->old), after = cost_of(change->new);
        change->failed = fails(&diff, (struct share){before.total_ns, old_ns},
                               (struct share){after.total_ns, new_ns});
        change->failed_on_gpu =
            old->has_gpu && new->has_gpu &&fails(&diff, (struct share){before.gpu.ns, old->gpu.ns},
                                                 (struct share){after.gpu.ns, new->gpu.ns});
        diff.failures += change->failed || change->failed_on_gpu;
    }
    return diff;
}

static json_t *describe_side(const struct profile *profile)
{
    json_t *side = describe_run(profile), *notes = put_array(side, "notes");
    put_text(side, "command", profile->command);
    put_number(side, "processes", profile->processes);
    put_number(side, "ranks", profile->ranks);
    each (note, profile->notes)
        add_text(notes, *note);
    return side;
}

void print_diff_json(FILE *out, struct diff diff)
{
    json_t *about = json_object();
    put_number(about, "format", DIFF_FORMAT);
    json_object_set_new(about, "old", describe_side(diff.old));
    json_object_set_new(about, "new", describe_side(diff.new));
    fputc('{', out);
    json_dumpf(about, out, JSON_EMBED);
    fputs(",\n \"ranges\": [", out);
    each (change, diff.changes) {
        json_t *item = json_object();
        put_text(item, "domain", either(change)->domain);
        put_text(item, "label", either(change)->label);
        json_object_set_new(item, "old",
                            change->old ? describe_range(diff.old, change->old) : json_null());
        json_object_set_new(item, "new",
                            change->new ? describe_range(diff.new, change->new) : json_null());
        json_object_set_new(item, "change_ns",
                            json_integer((json_int_t)(cost_of(change->new).total_ns -
                                                      cost_of(change->old).total_ns)));
        put_flag(item, "failed", change->failed || change->failed_on_gpu);
        print_item(out, item, change == diff.changes.items);
    }
    fputs("]}\n", out);
}
