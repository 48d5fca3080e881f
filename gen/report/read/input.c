#include "report/read/input.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "report/read/export.h"
#include "report/read/running.h"
#include "report/read/trace.h"

/* `run --gpu` keeps its exports in a trace, which tells how the command ended. */
static void add_ending(struct profile *profile, const char *path)
{
    struct trace_index index;
    if (is_file(path_from(path, TRACE_INDEX)) && open_trace(path, &index))
        read_ending(profile, &index);
}

struct profile *read_profile(const char *path, struct reading reading)
{
    struct profile *profile = NEW(struct profile);
    profile->reading = reading;
    if (read_exports(profile, path))
        add_ending(profile, path);
    else if (profile->exports.count || !read_trace(profile, path))
        return NULL;
    find_parallel_time(profile);
    return profile;
}
