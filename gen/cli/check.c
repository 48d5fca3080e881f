/* nvgen check. */
#include "base/files.h"
#include "check/findings.h"
#include "check/lints.h"
#include "cli/commands.h"
#include "driver/job.h"

#include <stdio.h>

/* The wrappers of the other modes are made from headers; a source is there for its labels. */
static struct options for_wrappers(const struct options *given)
{
    struct options options = *given;
    options.job.reports_errors = true;
    strings headers = {0};
    each (file, given->job.files)
        if (!is_source_name(*file))
            push(&headers, *file);
    if (options.job.mode != MODE_OVERLAY && headers.count)
        options.job.files = headers;
    else if (given->job.files.count)
        options.job.mode = MODE_OVERLAY;
    return options;
}

int command_check(const struct options *given)
{
    collect_findings(given->json);
    struct options options = for_wrappers(given);
    jobs list = plan_jobs(&options.job);
    plans all = {0};
    each (job, list) {
        push(&all, job->plan);
        if (options.coverage)
            check_coverage(job->plan);
        if (options.branches)
            check_branches(job->plan);
        each (binary, options.binaries)
            check_binary(job->plan, *binary, options.job.library_directories);
    }
    if (options.baseline)
        check_baseline(all, options.baseline);

    struct options labels = *given;
    labels.job.mode = MODE_OVERLAY;
    labels.job.only_labels = labels.job.reports_errors = true;
    if (all.items && all.items[0]->wrapped)
        labels.job.name = all.items[0]->name;
    if (given->job.files.count)
        check_labels(plan_jobs(&labels.job).items[0].plan, given->ranges);

    if (!given->json && !given->quiet)
        printf("%s\n", finding_count() ? counted(finding_count(), "finding") : "no findings");
    return finding_count() ? EXIT_BAD_INPUT : 0;
}
