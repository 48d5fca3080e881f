#include "report/read/export.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "report/read/export_replay.h"
#include "report/read/export_window.h"
#include "report/read/progress.h"
#include "run/directory.h"
#include "run/nsys.h"

#include <stdlib.h>

static void finish_part(struct profile *part, uint64_t wall_ns, size_t main_threads)
{
    uint64_t inside_ns = part->outside_ns / (main_threads ? main_threads : 1);
    part->wall_ns = wall_ns;
    part->outside_ns = wall_ns > inside_ns ? wall_ns - inside_ns : 0;
}

static void read_file_of_rank(struct export_reader *reader, struct export_file *file)
{
    struct profile *profile = reader->profile;
    struct capture capture = replay_export(reader, file);
    profile->has_gpu |= capture.has_gpu;
    profile->wall_ns = capture.held_ns > profile->wall_ns ? capture.held_ns : profile->wall_ns;
    reader->captured_ns = capture.ns > reader->captured_ns ? capture.ns : reader->captured_ns;
    if (file->is_damaged)
        profile_problem(profile,
                        (struct problem){"truncated", "", as_utf8(base_name(file->path)), 1});
    if (file->is_damaged && file->rank >= 0)
        push(&profile->damaged_ranks, file->rank);
    if (file->rank >= 0 && (size_t)file->rank >= profile->ranks)
        profile->ranks = (size_t)file->rank + 1;
    profile_end_rank(profile, file->is_damaged ? -1 : file->rank);
}

static void add_export(struct profile *profile, const char *path, int32_t rank)
{
    *push(&profile->exports, NEW(struct export_file)) =
        (struct export_file){.path = path, .rank = rank};
}

static int by_rank(const void *first, const void *second)
{
    int32_t a = (*(struct export_file *const *)first)->rank;
    int32_t b = (*(struct export_file *const *)second)->rank;
    return (a > b) - (a < b);
}

/* Finds each rank's export, or its report where the export has been removed to save room. */
static bool find_exports(struct profile *profile, const char *directory)
{
    strings names = list_directory(directory);
    each (name, names) {
        int32_t rank = rank_of_capture(*name);
        if (rank >= 0 && !ends_with(*name, NSYS_STREAM_SUFFIX) &&
            !(is_nsys_report(*name) &&
              path_exists(format("%s" NSYS_EXPORT_SUFFIX, capture_stem(directory, rank)))))
            add_export(profile, path_from(directory, *name), rank);
    }
    if (!profile->exports.count)
        return true;
    qsort(profile->exports.items, profile->exports.count, sizeof(struct export_file *), by_rank);
    struct trace_index index;
    if (!open_trace(directory, &index))
        return false;
    profile->command = join(index.command, " ");
    profile->ranks = index.ranks;
    if (!index.ranks && profile->exports.count == 1)
        profile->exports.items[0]->rank = -1;
    return true;
}

static void add_notes(struct profile *profile, const struct export_reader *reader)
{
    if (!profile->window.label && profile->wall_ns < reader->captured_ns / 10 * 9)
        push(
            &profile->notes,
            format(
                "The wall time is that of the export's events, which are %.2g%% of nsys's capture.",
                100 * (double)profile->wall_ns / (double)reader->captured_ns));
    if (!profile->has_gpu)
        push(&profile->notes, "Nsight Systems saw no GPU work: the program ran none, or it was "
                              "profiled without -t cuda,nvtx.");
    else if (!profile->ranges.count)
        push(&profile->notes, "Nsight Systems saw no range: the program opened none, or it was "
                              "profiled without -t cuda,nvtx.");
    if (reader->unlaunched)
        push(&profile->notes,
             format("With no launch call in the export, and so outside any range: %s.",
                    counted(reader->unlaunched, "GPU operation")));
    size_t heard = profile->exports.items[0]->rank < 0 ? profile->ranks : profile->exports.count;
    if (heard < profile->ranks)
        push(&profile->notes, format("%s left no report, and so no time in the means.",
                                     counted(profile->ranks - heard, "rank")));
}

bool list_exports(struct profile *profile, const char *path)
{
    if (!is_directory(path) && path_exists(path))
        add_export(profile, path, -1);
    return !is_directory(path) || find_exports(profile, path);
}

bool read_exports(struct profile *profile, const char *path)
{
    passages windows = {0};
    if (!cut_exports(profile, path, &windows))
        return false;
    struct export_reader reader = {.profile = profile};
    each (file, profile->exports) {
        read_file_of_rank(&reader, *file);
        show_progress("reading", (uint64_t)(file - profile->exports.items), profile->exports.count);
    }
    end_progress();
    if (profile->exports.count == 1 && profile->exports.items[0]->is_damaged)
        return false;

    /* One rank's export, read alone, is no job. */
    bool is_job = profile->exports.items[0]->rank >= 0 || profile->processes > 1;
    profile->ranks = is_job && profile->ranks > 1 ? profile->ranks : 0;
    profile->command = profile->command ? profile->command : join(reader.command, ", ");
    profile->uses_cuda = profile->has_gpu;
    profile->wall_ns = profile->window.label ? window_ns(windows) : profile->wall_ns;
    finish_window(profile, windows);
    add_notes(profile, &reader);
    each (part, profile->parts)
        finish_part(*part, profile->wall_ns, 1);
    finish_part(profile, profile->wall_ns,
                profile->ranks ? rank_count(profile) : profile->processes);
    finish_tallies(profile);
    profile_finish(profile);
    return true;
}
