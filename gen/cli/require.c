#include "cli/require.h"

#include "driver/resolve.h"
#include "report/read/input.h"
#include "run/tracing.h"

requests require_requests(option_sets libraries)
{
    requests list = {0};
    if (!resolve_options(libraries, (strings){0}, &list))
        exit_failed();
    return list;
}

jobs require_plans(option_sets libraries)
{
    jobs list = {0};
    if (!plan_jobs(require_requests(libraries), &list))
        exit_failed();
    return list;
}

jobs require_sound_plans(option_sets libraries)
{
    jobs list = require_plans(libraries);
    stop_on_errors();
    return list;
}

struct profile *require_profile(const char *path, struct reading reading)
{
    if (is_superseded(path))
        fatal("'%s' is an earlier run's trace, and the new run has not started its command yet; "
              "ask again when it has",
              path);
    struct profile *profile = read_profile(path, reading);
    if (!profile)
        exit_failed();
    return profile;
}
