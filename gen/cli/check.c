/* nvgen check. */
#include "base/files.h"
#include "check/findings.h"
#include "check/lints.h"
#include "cli/commands.h"
#include "cli/job.h"

#include <stdio.h>

/* The wrappers of the other modes are made from headers; a source is there for its labels. */
static struct options for_wrappers(const struct options *given)
{
    struct options options = *given;
    strings headers = {0};
    each (file, given->files)
        if (!is_source_name(*file))
            push(&headers, *file);
    if (options.mode != MODE_OVERLAY && headers.count)
        options.files = headers;
    else if (given->files.count)
        options.mode = MODE_OVERLAY;
    return options;
}

int command_check(const struct options *given)
{
    collect_findings(given->json);
    struct options options = for_wrappers(given);
    jobs list = plan_jobs(&options);
    plans all = {0};
    each (job, list) {
        push(&all, job->plan);
        if (options.coverage)
            check_coverage(job->plan);
        each (binary, options.binaries)
            check_binary(job->plan, *binary, options.library_directories);
    }
    if (options.baseline)
        check_baseline(all, options.baseline);

    struct options labels = *given;
    labels.mode = MODE_OVERLAY;
    labels.only_labels = true;
    if (all.items && all.items[0]->wrapped)
        labels.name = all.items[0]->name;
    if (given->files.count)
        check_labels(plan_jobs(&labels).items[0].plan);

    if (!given->json && !given->quiet)
        printf("%s\n", finding_count() ? counted(finding_count(), "finding") : "no findings");
    return finding_count() ? EXIT_BAD_INPUT : 0;
}
