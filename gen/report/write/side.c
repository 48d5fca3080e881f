/* A busy machine only ever adds time, and adds it to another range in each run. So of several runs
 * each figure's least is the nearest to the truth, and a slower program raises even that.
 *
 * A run that was cut short would have the least of nearly everything. It is left out, unless the
 * side has no other. A range that some runs lack has the least of those that have it. */
#include "report/write/side.h"

#include "report/write/summary.h"
#include "run/window.h"

#include <sys/param.h>

struct spread {
    size_t runs;
    uint64_t highest_ns;
};

const char *key_of_range(const struct range *range, bool with_kind)
{
    return format("%d %zu %s%s", with_kind ? (int)range->kind : -1, strlen(range->domain),
                  range->domain, range->label);
}

const char *extent_of(const struct profile *run)
{
    return run->window.label ? format("the window %s", printable(window_text(run->window)))
                             : "a whole run";
}

/* Whether the run did only a part of its work, or has lost some of its figures. */
static bool is_cut_short(const struct profile *profile)
{
    return is_unfinished(profile) || profile->damaged_ranks.count || profile->is_cut_short;
}

static bool has_succeeded(const struct profile *profile)
{
    return !is_cut_short(profile) && !profile->ending.status;
}

/* Some commands always end with a status other than 0. */
static inputs runs_that_count(inputs runs)
{
    inputs successful = {0}, whole = {0};
    each (run, runs) {
        if (has_succeeded(run->profile))
            push(&successful, *run);
        if (!is_cut_short(run->profile))
            push(&whole, *run);
    }
    return successful.count ? successful : whole.count ? whole : runs;
}

static struct gpu_cost least_gpu_cost(struct gpu_cost a, struct gpu_cost b)
{
    return (struct gpu_cost){MIN(a.ns, b.ns), MIN(a.ops, b.ops)};
}

static const struct device_time *least_time(const struct device_time *a,
                                            const struct device_time *b)
{
    struct device_time *least = NEW(struct device_time);
    *least = (struct device_time){.busy_ns = MIN(a->busy_ns, b->busy_ns),
                                  .idle_ns = MIN(a->idle_ns, b->idle_ns),
                                  .compute_ns = MIN(a->compute_ns, b->compute_ns),
                                  .communication_ns = MIN(a->communication_ns, b->communication_ns),
                                  .copy_ns = MIN(a->copy_ns, b->copy_ns),
                                  .exposed_ns = MIN(a->exposed_ns, b->exposed_ns)};
    return least;
}

static void **slot_for(struct map *works, const struct gpu_work *work)
{
    return map_slot_by_numbers(works, "%p %p", (const void *)work->name,
                               (const void *)work->device);
}

/* Only the first list's entries are kept: runs that were given other devices must not add up. */
static gpu_works least_works(gpu_works first, gpu_works second)
{
    if (first.items == second.items)
        return first;
    gpu_works least = {0};
    struct map others = {0};
    each (work, second)
        *slot_for(&others, *work) = *work;
    each (work, first) {
        struct gpu_work *kept = push(&least, NEW(struct gpu_work));
        const struct gpu_work *other = *slot_for(&others, *work);
        *kept = **work;
        if (!other)
            continue;
        kept->cost = least_gpu_cost(kept->cost, other->cost);
        kept->own = least_gpu_cost(kept->own, other->own);
        kept->time = kept->time ? least_time(kept->time, other->time) : NULL;
    }
    sort_works(least);
    return least;
}

/* The single calls, the ranks and the kernels are those of the run with the least total. */
static void lower_range(struct range *least, const struct range *range)
{
    struct cost a = least->cost, b = range->cost;
    gpu_works cuda_calls = least_works(least->cuda_calls, range->cuda_calls);
    if (b.total_ns < a.total_ns)
        *least = *range;
    least->cuda_calls = cuda_calls;
    least->cost.idle_ns = MIN(a.idle_ns, b.idle_ns);
    least->cost.own_idle_ns = MIN(a.own_idle_ns, b.own_idle_ns);
    least->cost.own_gpu = least_gpu_cost(a.own_gpu, b.own_gpu);
    least->cost.calls = MIN(a.calls, b.calls);
    least->cost.self_ns = MIN(a.self_ns, b.self_ns);
    least->cost.gpu = least_gpu_cost(a.gpu, b.gpu);
}

static void lower_ranges(struct side *side, struct profile *least)
{
    struct map known = {0};
    each (run, side->counted)
        each (range, run->profile->ranges) {
            const char *key = key_of_range(*range, true);
            struct range *kept = map_value(&known, key, struct range);
            struct spread *spread = map_value(&side->spreads, key, struct spread);
            spread->highest_ns = MAX(spread->highest_ns, (*range)->cost.total_ns);
            if (!spread->runs++)
                *push(&least->ranges, kept) = **range;
            lower_range(kept, *range);
        }
}

static void lower_domains(const struct side *side, struct profile *least)
{
    struct map known = {0};
    each (run, side->counted)
        each (time, run->profile->domains) {
            struct domain_time *kept = map_value(&known, (*time)->domain, struct domain_time);
            if (!kept->domain)
                *push(&least->domains, kept) = **time;
            kept->self_ns = MIN(kept->self_ns, (*time)->self_ns);
            kept->mean_ns = MIN(kept->mean_ns, (*time)->mean_ns);
        }
}

static void lower_run(struct profile *least, const struct profile *run)
{
    least->wall_ns = MIN(least->wall_ns, run->wall_ns);
    least->outside_ns = MIN(least->outside_ns, run->outside_ns);
    least->parallel_ns = MIN(least->parallel_ns, run->parallel_ns);
    least->absent_ns = MIN(least->absent_ns, run->absent_ns);
    least->overhead_ns = MIN(least->overhead_ns, run->overhead_ns);
    least->has_gpu &= run->has_gpu;
    least->gpu = least_gpu_cost(least->gpu, run->gpu);
    least->gpu_outside = least_gpu_cost(least->gpu_outside, run->gpu_outside);
    least->idle_outside_ns = MIN(least->idle_outside_ns, run->idle_outside_ns);
    least->devices = least_works(least->devices, run->devices);
    least->kernels = least_works(least->kernels, run->kernels);
    least->cuda_calls = least_works(least->cuda_calls, run->cuda_calls);
}

struct side side_of(inputs runs)
{
    struct side side = {.runs = runs, .counted = runs_that_count(runs)};
    const struct profile *fastest = side.counted.items[0].profile;
    each (run, side.counted)
        fastest = run->profile->wall_ns < fastest->wall_ns ? run->profile : fastest;
    struct profile *least = NEW(struct profile);
    *least = *fastest;
    least->tree = (nodes){0};
    least->ranges = (range_list){0};
    least->domains = (typeof(least->domains)){0};
    lower_ranges(&side, least);
    lower_domains(&side, least);
    each (run, side.counted)
        lower_run(least, run->profile);
    side.least = least;
    return side;
}

bool is_in_every_run(const struct side *side, const struct range *range)
{
    const struct spread *spread = map_get(&side->spreads, key_of_range(range, true));
    return spread->runs == side->counted.count;
}

uint64_t highest_total_ns(const struct side *side, const struct range *range)
{
    const struct spread *spread = map_get(&side->spreads, key_of_range(range, true));
    return spread->highest_ns;
}
