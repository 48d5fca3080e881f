/* nvgen report and nvgen diff. */
#include "base/files.h"
#include "cli/commands.h"
#include "cli/require_trace.h"
#include "report/read/counters.h"
#include "report/write/diff.h"
#include "report/write/formats.h"
#include "run/directory.h"

#include <errno.h>
#include <math.h>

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

static FILE *open_output(const char *path, strings traces)
{
    if (!path)
        return stdout;
    const char *real = real_path(path);
    each (trace, traces)
        if (real &&
            (equal(real, real_path(*trace)) ||
             (equal(directory_of(real), real_path(*trace)) && is_trace_file(base_name(real)))))
            fatal("'%s' is part of the trace; choose another file with -o", path);
    FILE *out = fopen(path, "we");
    if (!out)
        fatal("cannot write '%s': %s", path, strerror(errno));
    return out;
}

static int close_output(FILE *out, const char *path)
{
    if (path && (ferror(out) | fclose(out)))
        error("cannot write '%s': %s", path, strerror(errno));
    return error_count() ? EXIT_BAD_INPUT : 0;
}

static struct reading reading_for(const char *command, const struct options *options,
                                  bool is_for_people)
{
    if (options->group && options->no_group)
        usage_error(command, "--group and --no-group contradict each other; leave one out");
    bool folds_counters = is_for_people && !options->group && !options->no_group;
    return (struct reading){.groups = options->group,
                            .counters = folds_counters ? NEW(struct label_counters) : NULL,
                            .window = read_window(options)};
}

int command_report(const struct options *options)
{
    static format_function *const printers[] = {print_text, print_json, print_csv, print_chrome,
                                                print_html};
    struct report report = {.least_percent = read_percent(COMMAND_REPORT, "--min-percent",
                                                          options->least_percent, 100)};
    if (options->view)
        report.view = (enum view)choose_value(COMMAND_REPORT, "--view", options->view, view_names);
    int format =
        options->format ? choose_value(COMMAND_REPORT, "--format", options->format, formats) : TEXT;
    const char *trace = options->job.files.count ? options->job.files.items[0] : DEFAULT_TRACE;
    struct reading reading = reading_for("report", options, format == TEXT || format == HTML);
    if (options->by)
        reading.by = BY_THREAD + choose_value(COMMAND_REPORT, "--by", options->by, by_names);
    if (reading.by == BY_THREAD && report.view == VIEW_MEMORY)
        usage_error("report", "a process's threads share its memory; use --by rank");
    if (format == CHROME && (reading.by || reading.groups))
        usage_error("report",
                    "a timeline shows each call on its thread; leave out --by and --group");
    report.profile = require_profile(trace, reading);
    if (report.view == VIEW_GPU &&
        !(format == TEXT ? has_cuda_calls(report.profile) : report.profile->has_gpu))
        fatal("'%s' tells of no work on a GPU; record it with 'nvgen run --gpu', or with 'nsys "
              "profile -t cuda,nvtx'",
              trace);
    if (format == CHROME)
        require_timeline(report.profile, trace);

    FILE *out = open_output(options->job.output, STRINGS(trace));
    printers[format](out, report);
    return close_output(out, options->job.output);
}

/* The least costs are known only once every run has been read, so the gate reads twice. */
static void read_again(inputs runs)
{
    each (run, runs)
        if (run->profile->has_costs && !error_count())
            run->profile = require_profile(run->path, run->profile->reading);
}

int command_diff(const struct options *options)
{
    static const char *const names[] = {"text", "json", "html", NULL};
    static diff_function *const printers[] = {print_diff_text, print_diff_json, print_diff_html};
    int format =
        options->format ? choose_value(COMMAND_DIFF, "--format", options->format, names) : 0;
    double limit = read_percent(COMMAND_DIFF, "--fail-above", options->fail_above, INFINITY);
    double least = read_percent(COMMAND_DIFF, "--min-percent", options->least_percent, 100);
    /* The gate judges labels as they are, and its table shows what it judged. */
    struct reading reading = reading_for("diff", options, format != JSON && !options->fail_above);
    reading.costs = options->fail_above ? NEW(struct least_costs) : NULL;
    strings paths = concatenated(options->old_traces, options->job.files);
    inputs all = require_profiles(paths, reading), old = {0}, new = {0};
    if (reading.costs)
        read_again(all);
    each (run, all)
        push(old.count < options->old_traces.count ? &old : &new, *run);
    struct diff diff = compare_runs(old, new, limit, least);

    FILE *out = open_output(options->job.output, paths);
    printers[format](out, diff);
    fflush(out);
    each (failure, diff.failures)
        error("%s", *failure);
    return close_output(out, options->job.output);
}
