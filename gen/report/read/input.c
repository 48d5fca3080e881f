#include "report/read/input.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "report/read/export.h"
#include "report/read/export_events.h"
#include "report/read/running.h"
#include "report/read/trace.h"

/* `run --gpu` keeps its exports in a trace, which tells how the command ended. */
static void add_ending(struct profile *profile, const char *path)
{
    struct trace_index index;
    if (is_file(path_from(path, TRACE_INDEX)) && open_trace(path, &index))
        read_ending(profile, &index);
}

/* Reads a trace, which counts its labels on the way. Of exports, it only counts the labels. */
static struct profile *begin_reading(const char *path, struct reading reading)
{
    struct profile *profile = NEW(struct profile);
    profile->reading = reading;
    if (!list_exports(profile, path) || (!profile->exports.count && !read_trace(profile, path)))
        return NULL;
    if (reading.counters)
        each (file, profile->exports)
            count_labels(*file, reading.counters);
    return profile;
}

static struct profile *end_reading(struct profile *profile, const char *path)
{
    const struct label_counters *counters = profile->reading.counters;
    if (!profile->exports.count && counters && counters->example)
        profile = begin_reading(path, profile->reading);
    else if (profile->exports.count && read_exports(profile, path))
        add_ending(profile, path);
    else if (profile->exports.count)
        return NULL;
    if (profile)
        find_parallel_time(profile);
    return profile;
}

/* All runs are counted before any is folded, so that the same labels are folded in each. Reading a
 * trace again would repeat its errors, so none are folded after those. */
inputs read_profiles(strings paths, struct reading reading)
{
    inputs all = {0};
    bool can_fold = reading.counters;
    each (path, paths) {
        unsigned errors = error_count();
        struct profile *profile = begin_reading(*path, reading);
        push(&all, {*path, profile, error_count() > errors});
        can_fold &= profile && (profile->exports.count || error_count() == errors);
    }
    if (can_fold)
        find_counters(reading.counters);
    each (input, all) {
        unsigned errors = error_count();
        input->profile = input->profile ? end_reading(input->profile, input->path) : NULL;
        input->has_errors |= error_count() > errors;
    }
    return all;
}

struct profile *read_profile(const char *path, struct reading reading)
{
    inputs all = read_profiles(STRINGS(path), reading);
    return all.items ? all.items[0].profile : NULL;
}
