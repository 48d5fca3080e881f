#include "report/read/trace.h"

#include "base/diagnostics.h"
#include "report/read/contents.h"
#include "report/read/overhead.h"
#include "report/read/progress.h"
#include "report/read/running.h"
#include "report/read/window_cut.h"

#include <sys/param.h>

static void note_threads(struct profile *profile, const struct contents *contents, lives all)
{
    if (contents->merged_threads)
        push(&profile->notes,
             format("Too many threads ended to keep all apart: %s are merged, as thread 0.",
                    counted(contents->merged_threads, "thread")));
    bool is_older = false;
    each (life, all)
        is_older |= life->is_whole && !life->has_age;
    if (is_older)
        push(&profile->notes, "An older nvgen recorded this, so a thread's figures may include "
                              "those of threads that started after it ended.");
}

static void add_notes(struct profile *profile, uint32_t flags)
{
    if (flags & TRACE_INTERRUPTED)
        push(&profile->notes, "Some events are missing: they came from a signal handler or a "
                              "wrapped call while the recorder was at work on another.");
    if (flags & TRACE_TRUNCATED)
        push(&profile->notes, "A file could not grow, so the times per call may miss later calls.");
    if (flags & TRACE_UNSTEADY_CLOCK)
        push(&profile->notes,
             "The processor's clock jumped or changed its rate, as when a machine "
             "is suspended or migrated. Counts are right, but some times are not.");
    if (flags & TRACE_LEVEL_HID_RANGES)
        push(&profile->notes, "The level hid some ranges, so their time counts as their callers' "
                              "own. NVGEN_LEVEL=all shows them.");
    if (flags & TRACE_NAMES_CAPPED) {
        profile_problem(profile, (struct problem){"truncated", "", "names made at run time", 1});
        push(&profile->notes, "Names made at run time were capped. Later ones are merged, "
                              "with # for their numbers or values, or as (other names).");
    }
    if (profile->uses_cuda && profile->ranges.count)
        push(&profile->notes, "A GPU call returns before its work is done. For the GPU's time, use "
                              "'nvgen run --gpu'.");
}

/* The files of one rank come together. A rank with a damaged one counts as none. */
static lives read_files(struct contents *contents, rank_list lost)
{
    struct profile *profile = contents->profile;
    lives all = {0};
    bool is_sound = true;
    each (file, profile->files) {
        struct life life = read_contents(contents, file);
        if (contents->job_size && life.rank >= 0 && (size_t)life.rank >= contents->job_size) {
            error_at((struct place){.file = file->path},
                     "this file's rank is not one of its job's; it counts as none");
            life.rank = -1;
        }
        push(&all, life);
        if (life.rank >= 0)
            profile->ranks = MAX(profile->ranks, (size_t)life.rank + 1);
        is_sound &= life.is_whole;
        if (!file[1].path || file[1].header.rank != file->header.rank) {
            is_sound &= !has_rank(lost, life.rank);
            profile_end_rank(profile, is_sound ? life.rank : -1);
            is_sound = true;
        }
        show_progress("reading", all.count, profile->files.count);
    }
    end_progress();
    return all;
}

bool read_trace(struct profile *profile, const char *directory)
{
    struct trace_index index;
    if (!open_trace(directory, &index))
        return false;
    struct contents contents = {.profile = profile, .job_size = index.ranks};
    process_files unreadable = {0};
    profile->uses_cuda = index.uses_cuda;
    profile->command = join(index.command, " ");
    profile->files = find_processes(directory, &unreadable);
    find_running(profile, &index);
    rank_list lost = find_losses(profile->files, unreadable, &index);
    passages windows = {0};
    if (!cut_files(profile, directory, &index, &windows))
        return false;
    contents.command_ns = longest_command_ns(&index);
    lives all = read_files(&contents, lost);

    uint64_t command_ns = 0;
    each (run, index.runs) {
        command_ns += run->wall_ns;
        each (process, run->unrecorded)
            profile_problem(profile, (struct problem){"unrecorded", "", *process, 1});
    }
    if (contents.recorded_ns && command_ns > contents.recorded_ns)
        profile->run_ns = scaled(profile->run_ns, command_ns, contents.recorded_ns);

    /* A rank that recorded nothing counts in the means too. */
    profile->ranks = MAX(profile->ranks, contents.job_size);
    profile->ranks = profile->ranks > 1 ? profile->ranks : 0;
    find_damaged_ranks(profile, all, lost, &index);
    time_run(profile, all, &index);
    read_ending(profile, &index);
    add_notes(profile, contents.flags);
    if (profile->reading.by == BY_THREAD)
        note_threads(profile, &contents, all);
    finish_window(profile, windows);
    profile_finish(profile);
    note_overhead(profile, directory);
    return true;
}
