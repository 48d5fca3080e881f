/* nvgen gen and nvgen build. */
#include "cli/commands.h"
#include "cli/require.h"
#include "driver/rerun.h"
#include "plan/plan.h"

#include <stdio.h>

int command_gen(const struct options *options)
{
    const char *summary = update_output(require_requests(options->libraries));
    if (!summary)
        return EXIT_BAD_INPUT;
    if (!options->quiet)
        printf("%s%s\n", summary, mode_misses(options->job.mode, options->job.standalone));
    return 0;
}
