#include "cli/require_trace.h"

#include "base/diagnostics.h"
#include "run/tracing.h"

inputs require_profiles(strings paths, struct reading reading)
{
    each (path, paths)
        if (is_superseded(*path))
            fatal("'%s' is an earlier run's trace, and the new run has not started its command "
                  "yet; ask again when it has",
                  *path);
    inputs all = read_profiles(paths, reading);
    each (input, all)
        if (!input->profile)
            exit_failed();
    return all;
}

struct profile *require_profile(const char *path, struct reading reading)
{
    return require_profiles(STRINGS(path), reading).items[0].profile;
}
