#include "cli/require_trace.h"

#include "base/diagnostics.h"
#include "run/tracing.h"

static void refuse_superseded(const char *path)
{
    if (is_superseded(path))
        fatal("'%s' is an earlier run's trace, and the new run has not started its command yet; "
              "ask again when it has",
              path);
}

static struct profile *required(struct profile *profile)
{
    if (!profile)
        exit_failed();
    return profile;
}

inputs require_profiles(strings paths, struct reading reading)
{
    each (path, paths)
        refuse_superseded(*path);
    inputs all = read_profiles(paths, reading);
    each (input, all)
        required(input->profile);
    return all;
}

struct profile *require_profile(const char *path, struct reading reading)
{
    refuse_superseded(path);
    return required(read_profile(path, reading));
}
