/* nvgen check. */
#include "base/files.h"
#include "check/findings.h"
#include "check/lints.h"
#include "cli/commands.h"
#include "cli/require.h"

#include <stdio.h>

/* The wrappers of the other modes are made from headers; a source is there for its labels. */
static struct job_options for_wrappers(struct job_options options)
{
    options.reports_errors = true;
    strings headers = {0};
    each (file, options.files)
        if (!is_source_name(*file))
            push(&headers, *file);
    if (options.mode != MODE_OVERLAY && headers.count)
        options.files = headers;
    else if (options.files.count)
        options.mode = MODE_OVERLAY;
    return options;
}

/* The plan of a library's FILEs comes before those of its rules files. */
static void check_labels_of(struct job_options labels, const struct plan *first, strings ranges)
{
    labels.mode = MODE_OVERLAY;
    labels.only_labels = labels.reports_errors = true;
    labels.openers = ranges;
    if (first->wrapped)
        labels.name = first->name;
    check_labels(require_plans((option_sets){&labels, 1, 1}).items[0].plan, ranges);
}

int command_check(const struct options *given)
{
    each (kind, given->ignored)
        choose_value(COMMAND_CHECK, "--ignore", *kind, finding_kinds);
    collect_findings(given->json, given->ignored);
    option_sets libraries = {0};
    each (library, given->libraries)
        push(&libraries, for_wrappers(*library));
    jobs list = require_plans(libraries);
    plans all = {0};
    each (job, list) {
        push(&all, job->plan);
        if (given->coverage)
            check_coverage(job->plan);
        if (given->branches)
            check_branches(job->plan);
        each (binary, given->binaries)
            check_binary(job->plan, *binary, job->resolved->request.library_directories);
    }
    if (given->baseline)
        check_baseline(all, given->baseline);
    each (job, list)
        if (given->libraries.items[job->resolved->origin].files.count &&
            (job == list.items || job[-1].resolved->origin != job->resolved->origin))
            check_labels_of(given->libraries.items[job->resolved->origin], job->plan,
                            given->ranges);

    size_t count = finish_findings();
    if (!given->json && !given->quiet)
        printf("%s\n", count ? counted(count, "finding") : "no findings");
    return count ? EXIT_BAD_INPUT : 0;
}
