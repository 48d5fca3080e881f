#include "report/read/overhead.h"

#include "base/files.h"
#include "base/text.h"
#include "core/recorder.h"
#include "emit/escape.h"
#include "report/read/labels.h"
#include "run/directory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { NOTED_PERCENT = 5, NAMED_LABELS = 3, UNCERTAIN_PERCENT = 10 };

static int dearest_first(const void *first, const void *second)
{
    const struct hot_label *a = *(struct hot_label *const *)first;
    const struct hot_label *b = *(struct hot_label *const *)second;
    if (a->was_stopped != b->was_stopped)
        return b->was_stopped - a->was_stopped;
    if (a->overhead_ns != b->overhead_ns)
        return a->overhead_ns < b->overhead_ns ? 1 : -1;
    return strcmp(a->label, b->label);
}

/* Gives recording's share of the run as it would be with so much of the overhead gone. Skipping a
 * range saves none of the work that comes only once, so that is left out. */
static double percent_without(const struct profile *profile, uint64_t saved_ns)
{
    saved_ns += profile->own_work_ns;
    double left = MAX((double)(profile->overhead_ns + profile->excess_ns) - (double)saved_ns, 0);
    double run = (double)profile->run_ns - (double)saved_ns;
    return left == 0 ? 0 : run > left ? 100 * left / run : 100;
}

struct tuning tune(const struct profile *profile, double budget_percent)
{
    struct tuning tuning = {.percent_before = percent_without(profile, 0)};
    struct map labels = {0};
    each (at, profile->ranges) {
        const struct range *range = *at;
        const char *label = label_alone(range->label);
        bool may_be_nvgens = range->is_from_runtime || strstr(label, "::");
        if (!*range->domain || !may_be_nvgens || starts_with(label, NVGEN_THROTTLED_MARK))
            continue;
        void **slot = map_slot(&labels, label);
        if (!*slot)
            push(&tuning.skips, *slot = NEW(struct hot_label));
        struct hot_label *hot = *slot;
        *hot = (struct hot_label){
            label, hot->calls + range->cost.calls, hot->total_ns + range->cost.total_ns,
            hot->overhead_ns + range->overhead_ns,
            hot->was_stopped || (range->is_throttled && !range->counted_calls)};
    }
    if (tuning.skips.count)
        qsort(tuning.skips.items, tuning.skips.count, sizeof(struct hot_label *), dearest_first);
    uint64_t saved_ns = 0;
    size_t taken = 0;
    while (taken < tuning.skips.count && (tuning.skips.items[taken]->was_stopped ||
                                          percent_without(profile, saved_ns) > budget_percent))
        saved_ns += tuning.skips.items[taken++]->overhead_ns;
    tuning.skips.count = taken;
    tuning.percent_after = percent_without(profile, saved_ns);
    return tuning;
}

static void note_throttling(struct profile *profile)
{
    struct map marks = {0}, named = {0};
    strings labels = {0};
    each (range, profile->ranges)
        if ((*range)->kind == TRACE_MARK && starts_with((*range)->label, NVGEN_THROTTLED_MARK))
            map_add(&marks, format("%p %s", (const void *)(*range)->domain, (*range)->label));
    each (at, profile->ranges) {
        struct range *range = *at;
        const char *label = label_alone(range->label);
        range->is_throttled = profile->has_costs
                                  ? range->counted_calls > 0
                                  : marks.count && range->kind != TRACE_MARK &&
                                        map_get(&marks, format("%p " NVGEN_THROTTLED_MARK "%s)",
                                                               (const void *)range->domain, label));
        if (range->is_throttled && map_add(&named, label))
            push(&labels, label);
    }
    if ((profile->has_throttled = labels.count))
        push(
            &profile->notes,
            format("Throttled: %s. %s", printable(join_first(labels, NAMED_LABELS)),
                   profile->has_costs
                       ? "All their calls are counted, and their times are estimated from a sample."
                       : "Their figures stop there, and their later time counts as their callers' "
                         "own."));
}

/* Names the ranges whose uncertain time would matter both to the run and to themselves. */
static void note_uncertainty(struct profile *profile)
{
    strings labels = {0};
    each (at, profile->ranges) {
        const struct range *range = *at;
        double ns = (double)range->uncertain_ns;
        double percent = 100 * ns / (double)MAX(MAX(profile->run_ns, range->uncertain_ns), 1);
        if (percent >= NOTED_PERCENT && 100 * ns > UNCERTAIN_PERCENT * (double)range->cost.total_ns)
            push(&labels, format("%s (may have another %.0f%% of the run)", range->label, percent));
    }
    if (labels.count)
        push(&profile->notes,
             format("Uncertain: %s. That time passed in or after calls that were only counted, and "
                    "shows as their callers' own. A run with NVGEN_THROTTLE=off tells which.",
                    printable(join_first(labels, NAMED_LABELS))));
}

/* Single calls are kept as they were measured, so one may hold work of nvgen's that the total has
 * lost. */
static void sum_overhead(struct profile *profile)
{
    profile->overhead_ns = profile->own_work_ns;
    each (at, profile->ranges) {
        struct range *range = *at;
        profile->overhead_ns += range->overhead_ns;
        if (!whole_of(profile)->has_costs || range->kind != TRACE_SCOPED)
            continue;
        range->per_call.max_ns = MIN(range->per_call.max_ns, range->cost.total_ns);
        range->per_call.min_ns = MIN(range->per_call.min_ns, range->per_call.max_ns);
    }
    profile->overhead_ns -= MIN(profile->excess_ns, profile->overhead_ns);
}

/* The note gives the percentage of the summary's row. A trace with no wall time has none there. */
static const char *recording_share(const struct profile *profile, double otherwise)
{
    double percent = profile->wall_ns
                         ? 100 * (double)profile->overhead_ns / (double)whole_ns(profile)
                         : otherwise;
    return format("Recording took about %.0f%% of the run%s", percent,
                  percent > 100 ? ", summed over threads" : "");
}

void note_overhead(struct profile *profile, const char *trace)
{
    note_throttling(profile);
    note_uncertainty(profile);
    sum_overhead(profile);
    each (part, profile->parts) {
        sum_overhead(*part);
        each (node, (*part)->tree)
            (*part)->has_throttled |= (*node)->range->is_throttled =
                (*node)->whole->range->is_throttled;
    }
    struct tuning tuning = tune(profile, NOTED_PERCENT);
    if (tuning.percent_before <= NOTED_PERCENT)
        return;
    strings labels = {0};
    each (hot, tuning.skips)
        if (!(*hot)->was_stopped)
            push(&labels, (*hot)->label);
    buffer command = {0};
    append(&command, "nvgen tune");
    const char *usual = real_path(DEFAULT_TRACE), *real = real_path(trace);
    if (!usual || !real || !equal(usual, real)) {
        push(&command, ' ');
        escape_argument(&command, trace);
    }
    const char *share = recording_share(profile, tuning.percent_before);
    push(&profile->notes,
         labels.count
             ? format("%s, most for %s; '%s' prints the rules to mend it.", share,
                      printable(join_first(labels, NAMED_LABELS)), printable(text_of(command)))
             : format("%s.", share));
}
