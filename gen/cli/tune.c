/* nvgen tune. */
#include "cli/commands.h"
#include "cli/require_trace.h"
#include "report/read/overhead.h"
#include "report/write/terminal.h"
#include "run/directory.h"

#include <inttypes.h>

enum { USUAL_BUDGET = 2 };

/* A glob for that label, which is one word in a rules file and in NVGEN_FILTER. A byte that either
 * would take for its own syntax becomes a wildcard. */
static const char *as_glob(const char *label)
{
    buffer glob = {0};
    for (const char *at = label; *at; at++)
        if (strchr("*?[", *at))
            appendf(&glob, "[%c]", *at);
        else if (*at == ',')
            append(&glob, "[!!-+.-~-]"); /* all else of ASCII is excluded */
        else if ((unsigned char)*at < ' ' || strchr("\x7f{}\\\"'#", *at) || (*at == ' ' && !at[1]))
            push(&glob, '?');
        else
            push(&glob, *at);
    return text_of(glob);
}

static void print_filter(const struct tuning *tuning)
{
    each (hot, tuning->skips)
        printf("%s-%s", hot == tuning->skips.items ? "" : ",", as_glob((*hot)->label));
    putchar('\n');
}

static void print_rules(const struct tuning *tuning)
{
    each (at, tuning->skips) {
        const struct hot_label *hot = *at;
        const char *glob = as_glob(hot->label);
        bool is_quoted = strpbrk(glob, " =\xA0");
        printf("%-40s skip   # %s%s, %s each\n",
               format(is_quoted ? "\"label:%s\"" : "label:%s", glob),
               hot->was_stopped ? "throttled after " : "", counted(hot->calls, "call"),
               as_duration(hot->calls ? hot->total_ns / hot->calls : 0));
    }
}

int command_tune(const struct options *options)
{
    double budget = options->budget ? read_percent(COMMAND_TUNE, "--budget", options->budget, 100)
                                    : USUAL_BUDGET;
    const char *trace = options->job.files.count ? options->job.files.items[0] : DEFAULT_TRACE;
    const struct profile *profile = require_profile(trace, (struct reading){0});
    if (profile->exports.count)
        fatal("'%s' is from Nsight Systems, which does not tell what its ranges cost; tune a trace "
              "of 'nvgen run' without --gpu",
              trace);
    if (error_count())
        fatal("'%s' is damaged, and would give wrong rules; record it again", trace);
    if (!profile->ranges.count)
        fatal("'%s' holds no range, so there is nothing to tune", trace);
    each (problem, profile->problems)
        if (equal((*problem)->kind, "truncated"))
            warning("some ranges are missing from '%s', so the rules may fall short", trace);

    struct tuning tuning = tune(profile, budget);
    (options->filter ? print_filter : print_rules)(&tuning);
    uint64_t saved_ns = 0;
    each (hot, tuning.skips)
        saved_ns += (*hot)->overhead_ns;
    fflush(stdout);
    if (tuning.skips.count)
        note("skipping %s should save about %s, and bring the cost of calls from %.1f%% of the run "
             "to "
             "%.1f%%",
             counted(tuning.skips.count, "label"), as_duration(saved_ns), tuning.percent_before,
             tuning.percent_after);
    else
        note("nothing to skip: recording the calls took about %.1f%% of the run",
             tuning.percent_before);
    if (tuning.percent_after > budget)
        warning("that is above the budget of %g%%: the other ranges are not nvgen's", budget);
    return 0;
}
