#include "cli/require.h"

#include "driver/resolve.h"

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
