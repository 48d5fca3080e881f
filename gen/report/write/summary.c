#include "report/write/summary.h"

#include "host/process.h"
#include "report/read/counters.h"
#include "report/write/terminal.h"

#include <inttypes.h>
#include <signal.h>

enum { NAMED_RANKS = 8, NAMED_CALLS = 3, NOTABLE_PERCENT = 3 };

const char *const figure_names[] = {"wall",   "parallel",  "outside", "absent",
                                    "domain", "recording", "gpu"};

summary_rows summary_of(const struct profile *profile)
{
    summary_rows rows = {0};
    uint64_t ranks = rank_count(profile);
    bool has_main_thread = !profile->part.thread || profile->part.thread == profile->part.pid;
    if (profile->wall_ns)
        push(&rows, {WALL_TIME, "wall time", profile->wall_ns});
    if (profile->parallel_ns > profile->wall_ns / 1000)
        push(&rows, {PARALLEL_TIME, "more, in parallel", profile->parallel_ns});
    if (profile->wall_ns && has_main_thread)
        push(&rows, {OUTSIDE_TIME, "outside any range", profile->outside_ns});
    if (profile->absent_ns > profile->wall_ns / 1000)
        push(&rows, {ABSENT_TIME, "in no recorded process", profile->absent_ns});
    each (time, profile->domains)
        push(&rows, {DOMAIN_TIME,
                     *(*time)->domain ? format("in %s", (*time)->domain) : "in the default domain",
                     (*time)->mean_ns});
    if (profile->overhead_ns)
        push(&rows, {RECORDING_TIME, "recording, estimated", profile->overhead_ns / ranks});
    if (profile->gpu.ops)
        push(&rows, {GPU_TIME, "on the GPU", profile->gpu.ns / ranks});
    return rows;
}

const char *summary_title(const struct profile *profile, bool has_ranks)
{
    return format("%s%s", whole_of(profile)->window.label ? "the window" : "the whole run",
                  has_ranks ? ", for a mean rank" : "");
}

const char *meaning_of_shares(const struct profile *profile)
{
    if (!whole_of(profile)->wall_ns)
        return "% is of the time in ranges: this trace has no wall time.";
    return format("%% run is of %s wall time; threads that run at once can pass 100.",
                  profile->ranks ? "all ranks'" : "the");
}

const char *name_of_part(struct part part)
{
    buffer name = {0};
    if (part.rank >= 0)
        appendf(&name, "rank %" PRId32 ", ", part.rank);
    appendf(&name, "process %" PRIu64, part.pid);
    if (part.thread)
        appendf(&name, ", thread %" PRIu64, part.thread);
    if (part.name && *part.name)
        appendf(&name, " (%s)", printable(part.name));
    return text_of(name);
}

/* As a shell has it, a status of 128 and a signal's number tells of that signal. */
static bool was_killed(struct ending ending)
{
    return ending.status > STATUS_SIGNALLED && ending.status < STATUS_SIGNALLED + NSIG;
}

static bool is_command_running(const struct profile *profile)
{
    return profile->is_running && !profile->ending.has_ended;
}

bool is_unfinished(const struct profile *profile)
{
    return is_command_running(profile) || profile->ending.is_untold || was_killed(profile->ending);
}

const char *how_it_ended(const struct profile *profile)
{
    struct ending ending = profile->ending;
    if (is_command_running(profile))
        return "is still running";
    if (ending.is_untold)
        return "has no recorded end: its 'nvgen run' was killed, or is on a host that cannot be "
               "seen from here";
    if (was_killed(ending))
        return format("was killed by signal %d (%s)", ending.status - STATUS_SIGNALLED,
                      strsignal(ending.status - STATUS_SIGNALLED));
    return ending.has_status ? format("ended with status %d", ending.status)
                             : "has no recorded status";
}

/* The others may be waiting for these. A rank's files stand together. */
static strings ended_ranks(const struct profile *profile)
{
    strings ranks = {0};
    bool is_running = false;
    each (file, profile->files) {
        is_running |= file->liveness != NOT_RUNNING;
        if (file[1].path && file[1].header.rank == file->header.rank)
            continue;
        if (!is_running && file->header.rank >= 0)
            push(&ranks, format("%" PRId32, file->header.rank));
        is_running = false;
    }
    return ranks;
}

static void note_running(strings *notes, const struct profile *profile)
{
    push(notes, profile->ending.has_ended
                    ? "The command has ended, but some of its processes are still running."
                    : "The figures are those so far, with the time of the open calls.");
    strings ended = profile->ranks ? ended_ranks(profile) : (strings){0};
    if (ended.count)
        push(notes, format("No running process was found for %s %s.",
                           ended.count > 1 ? "ranks" : "rank", join_first(ended, NAMED_RANKS)));
    if (profile->runs_elsewhere)
        push(notes, "Some processes run on other hosts, and the file system may not have brought "
                    "their latest calls here.");
}

/* Whether the longest call took twice as long as nearly all others, and that matters to the run. */
static bool stands_out(const struct profile *profile, const struct durations *calls)
{
    uint64_t usual_ns = quantile_ns(calls, calls->count < 100 ? 90 : 99);
    return calls->max_ns / 2 > usual_ns &&
           calls->max_ns - usual_ns > profile->wall_ns / 100 * NOTABLE_PERCENT;
}

/* Layers that run once each look like steps, and folding must not hide which one was slow. */
static void note_folding(strings *notes, const struct profile *profile, const char *example)
{
    push(notes, format("Labels that differ only in a counter are folded, as in '%s'; "
                       "--no-group shows them apart.",
                       printable(example)));
    size_t most = notes->count + NAMED_CALLS;
    each (at, profile->ranges) {
        const struct durations *calls = &(*at)->per_call;
        if (notes->count < most && (*at)->longest_label && stands_out(profile, calls))
            push(notes, format("Of the folded labels, '%s' stands out with a call of %s, where the "
                               "median is %s.",
                               printable((*at)->longest_label), duration_in_sentence(calls->max_ns),
                               duration_in_sentence(quantile_ns(calls, 50))));
    }
}

strings notes_of(const struct profile *profile)
{
    strings notes = {0};
    if (is_unfinished(profile))
        push(&notes, format("The command %s.", how_it_ended(profile)));
    if (is_unfinished(profile) && profile->ending.died_near_range)
        push(&notes,
             format("A process ended in or after a throttled call of %s. If that call never "
                    "returned, its time shows as its caller's own.",
                    printable(profile->ending.died_near_range)));
    if (profile->is_running)
        note_running(&notes, profile);
    const struct label_counters *counters = profile->reading.counters;
    if (counters && counters->example)
        note_folding(&notes, profile, counters->example);
    push_all(&notes, profile->notes);
    return notes;
}
