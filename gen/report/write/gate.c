/* The verdict of --fail-above. */
#include "report/write/diff.h"

#define USUAL_FLOOR_PERCENT 1.0

enum { NAMED_LABELS = 5 };

struct share {
    uint64_t ns, of_ns;
};

static double floor_percent(const struct diff *diff)
{
    return diff->least_percent < 0 ? USUAL_FLOOR_PERCENT : diff->least_percent;
}

static bool is_judged(const struct diff *diff, struct share share)
{
    return share.ns && 100 * (double)share.ns >= floor_percent(diff) * (double)share.of_ns;
}

static bool has_grown(const struct diff *diff, uint64_t old_ns, uint64_t new_ns)
{
    return 100 * ((double)new_ns - (double)old_ns) > diff->limit_percent * (double)old_ns;
}

static bool fails(const struct diff *diff, struct share old, struct share new, bool *has_judged)
{
    if (!is_judged(diff, old) && !is_judged(diff, new))
        return false;
    *has_judged = true;
    return has_grown(diff, old.ns, new.ns);
}

/* Whether each call has grown by less than it costs to record one. The time of so short a call
 * varies from run to run, even on an idle machine, and the least is no truer than the others. */
static bool is_slight_growth(const struct diff *diff, const struct change *change)
{
    return change->old && change->new &&
           (double)(change->new->cost.total_ns - change->old->cost.total_ns) <
               (double)change->old->cost.calls *dearest_call_ns(diff->old->reading.costs);
}

/* Only the old runs themselves can show that a growth is chance. */
static bool is_within_old_runs(const struct diff *diff, const struct change *change)
{
    return !has_grown(diff, highest_total_ns(&diff->old_side, change->old),
                      change->new->cost.total_ns);
}

static void note_slight_growth(struct diff *diff, strings passed, strings failed)
{
    if (passed.count)
        push(&diff->notes,
             format("--fail-above passed %s, whose very short calls took about as long in one of "
                    "the old runs.",
                    printable(join_first(passed, NAMED_LABELS))));
    if (failed.count && diff->old_side.counted.count == 1)
        push(&diff->notes,
             format("The calls of %s grew by less than it costs to record one, which may be "
                    "chance. Several runs on each side, with --vs, would tell.",
                    printable(join_first(failed, NAMED_LABELS))));
}

/* A range that one of the new runs did without has not become a cost of the program. */
static void judge_ranges(struct diff *diff)
{
    const struct profile *old = diff->old, *new = diff->new;
    uint64_t old_ns = whole_ns(old), new_ns = whole_ns(new);
    bool has_judged = false, on_gpu = old->has_gpu && new->has_gpu;
    size_t failures = 0;
    strings slight_passes = {0}, slight_failures = {0};
    each (change, diff->changes) {
        if (change->new && !is_in_every_run(&diff->new_side, change->new))
            continue;
        struct cost before = cost_of(change->old), after = cost_of(change->new);
        change->failed = fails(diff, (struct share){before.total_ns, old_ns},
                               (struct share){after.total_ns, new_ns}, &has_judged);
        if (change->failed && is_slight_growth(diff, change)) {
            change->failed = !is_within_old_runs(diff, change);
            push(change->failed ? &slight_failures : &slight_passes, change->new->label);
        }
        change->failed_on_gpu =
            on_gpu && fails(diff, (struct share){before.gpu.ns, old->gpu.ns},
                            (struct share){after.gpu.ns, new->gpu.ns}, &has_judged);
        failures += change->failed || change->failed_on_gpu;
    }
    if (failures)
        push(&diff->failures,
             format("%s grew by more than %g%%", counted(failures, "range"), diff->limit_percent));
    note_slight_growth(diff, slight_passes, slight_failures);
    if (!has_judged)
        push(&diff->notes, format("No range has %g%% of either run, so --fail-above judged none.",
                                  floor_percent(diff)));
}

static void judge_wall_time(struct diff *diff)
{
    uint64_t old_ns = diff->old->wall_ns, new_ns = diff->new->wall_ns;
    if (!old_ns || !new_ns) {
        push(&diff->notes, "A run has no wall time, so --fail-above did not judge that.");
        return;
    }
    diff->wall_failed = has_grown(diff, old_ns, new_ns);
    if (diff->wall_failed)
        push(&diff->failures, format("the wall time grew by more than %g%%", diff->limit_percent));
}

/* An older trace has no status, and is taken to have succeeded. */
static bool has_status(const struct side *side, int status)
{
    each (run, side->counted)
        if (run->profile->ending.status == status)
            return true;
    return false;
}

static bool has_died_in_range(const struct side *side)
{
    each (run, side->counted)
        if (run->profile->ending.died_in_range)
            return true;
    return false;
}

static bool has_unexited(const struct side *side)
{
    each (run, side->counted)
        if (run->profile->ending.has_unexited)
            return true;
    return false;
}

/* Why a new run cannot pass, whatever its times are; or null. A script may hide its program's crash
 * from the status, but some programs always leave a range by _exit or exec. */
static const char *fault_of(const struct diff *diff, const struct profile *run)
{
    if (is_unfinished(run))
        return how_it_ended(run);
    if (run->ending.has_status && !has_status(&diff->old_side, run->ending.status))
        return format("%s, and the old run %s", how_it_ended(run), how_it_ended(diff->old));
    if (run->ending.died_in_range && !has_died_in_range(&diff->old_side))
        return format("has a process that died in %s", printable(run->ending.died_in_range));
    if (run->ending.died_near_range && !has_unexited(&diff->old_side))
        return format("has a process that died in or after a throttled call of %s",
                      printable(run->ending.died_near_range));
    if (!equal(extent_of(run), extent_of(diff->old)))
        return format("holds %s, and the old run %s", extent_of(run), extent_of(diff->old));
    if (run->is_cut_short && !diff->old->is_cut_short)
        return "ended before its window did";
    if (run->damaged_ranks.count)
        return format("has lost the time of %s, so --fail-above cannot pass it",
                      counted(run->damaged_ranks.count, "rank"));
    return run->ranges.count ? NULL : "holds no range, so --fail-above has nothing to judge";
}

/* Such a run fails on either side, so that the failures always explain the status. */
static const char *reading_fault_of(const struct input *run)
{
    return run->has_errors ? "gave an error when it was read, which 'nvgen report' shows" : NULL;
}

static void add_fault(struct diff *diff, const struct input *run, const char *fault)
{
    if (fault)
        push(&diff->failures, format("'%s' %s", printable(run->path), fault));
}

static void judge_old_runs(struct diff *diff)
{
    each (run, diff->old_side.runs)
        add_fault(diff, run, reading_fault_of(run));
    each (run, diff->old_side.counted)
        if (!equal(extent_of(run->profile), extent_of(diff->old)))
            add_fault(diff, run,
                      format("holds %s, and another old run %s", extent_of(run->profile),
                             extent_of(diff->old)));
}

/* A crash between two calls leaves no range open. A process that the job itself ends, as in a
 * pipeline, may look the same in some of its runs, so this fails only if all new runs have one. */
static void judge_exits(struct diff *diff)
{
    strings paths = {0};
    each (run, diff->new_side.counted)
        if (run->profile->ending.has_unexited)
            push(&paths, format("'%s'", printable(run->path)));
    if (!paths.count || has_unexited(&diff->old_side))
        return;
    const char *what = format("process of %s ended without calling exit, as after a crash, and "
                              "none of the old runs had such a process",
                              join_first(paths, NAMED_LABELS));
    if (paths.count == diff->new_side.counted.count)
        push(&diff->failures, format("a %s", what));
    else
        push(&diff->notes, format("A %s.", what));
}

void judge(struct diff *diff)
{
    each (run, diff->new_side.runs) {
        const char *fault = fault_of(diff, run->profile);
        add_fault(diff, run, fault ? fault : reading_fault_of(run));
    }
    if (!diff->failures.count)
        judge_exits(diff);
    judge_old_runs(diff);
    judge_wall_time(diff);
    judge_ranges(diff);
}
