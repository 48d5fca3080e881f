#include "report/read/input.h"

#include "base/files.h"
#include "core/run.h"
#include "report/read/export.h"
#include "report/read/running.h"
#include "report/read/trace.h"

/* `run --gpu` keeps its exports in a trace, which tells how the command ended. */
static struct profile *with_ending(struct profile *profile, const char *path)
{
    struct trace_index index;
    if (is_file(path_from(path, TRACE_INDEX)) && open_trace(path, &index))
        read_ending(profile, &index);
    return profile;
}

struct profile *read_profile(const char *path, struct reading reading)
{
    struct profile *profile = NEW(struct profile);
    profile->reading = reading;
    if (read_exports(profile, path))
        return with_ending(profile, path);
    return !profile->exports.count && read_trace(profile, path) ? profile : NULL;
}
