/* nvgen report. */
#include "base/files.h"
#include "cli/commands.h"
#include "report/directory.h"
#include "report/formats.h"
#include "report/input.h"

#include <errno.h>

enum format { TEXT, JSON, CSV, CHROME, HTML };
static const char *const formats[] = {"text", "json", "csv", "chrome", "html", NULL};
static const char *const by_names[] = {"thread", "rank", NULL};

static void require_timeline(const struct profile *profile, const char *trace)
{
    each (file, profile->files)
        if (file->header.flags & TRACE_HAS_TIMELINE)
            return;
    if (profile->processes && !profile->exports.count)
        fatal("'%s' has no timeline; record it with 'nvgen run --timeline'", trace);
}

static FILE *open_output(const char *path, const char *trace)
{
    const char *real = real_path(path);
    if (real && equal(directory_of(real), real_path(trace)) && is_trace_file(base_name(real)))
        fatal("'%s' is part of the trace; choose another file with -o", path);
    return fopen(path, "we");
}

int command_report(const struct options *options)
{
    static format_function *const printers[] = {print_text, print_json, print_csv, print_chrome,
                                                print_html};
    struct report report = {
        .least_percent = read_percent(COMMAND_REPORT, "--min-percent", options->least_percent, -1)};
    if (options->view)
        report.view = (enum view)choose_value(COMMAND_REPORT, "--view", options->view, view_names);
    int format =
        options->format ? choose_value(COMMAND_REPORT, "--format", options->format, formats) : TEXT;
    const char *trace = options->job.files.count ? options->job.files.items[0] : DEFAULT_TRACE;
    struct reading reading = {.groups = options->group};
    if (options->by)
        reading.by = BY_THREAD + choose_value(COMMAND_REPORT, "--by", options->by, by_names);
    report.profile = read_profile(trace, reading);
    if (format == CHROME)
        require_timeline(report.profile, trace);

    FILE *out = options->job.output ? open_output(options->job.output, trace) : stdout;
    if (out)
        printers[format](out, report);
    if (!out || (out != stdout && (ferror(out) | fclose(out))))
        error("cannot write '%s': %s", options->job.output, strerror(errno));
    return error_count() ? EXIT_BAD_INPUT : 0;
}
