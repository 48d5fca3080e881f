/* nvgen run. */
#include "record/run.h"
#include "base/files.h"
#include "cli/automatic.h"
#include "cli/commands.h"
#include "cli/doubles.h"
#include "cli/preload.h"
#include "report/directory.h"
#include "report/formats.h"
#include "report/input.h"
#include "report/strays.h"
#include "report/watch.h"
#include "toolchain/home.h"
#include "toolchain/kokkos.h"
#include "toolchain/nsys.h"
#include "toolchain/process.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void explain_silent_kokkos(const struct profile *profile)
{
    each (range, profile->ranges)
        if (strcmp((*range)->domain, "Kokkos") == 0)
            return;
    warning(
        "Kokkos sent no event; it loads the tool only if it was built with Kokkos_ENABLE_LIBDL, "
        "and is not given another by --kokkos-tools-libs");
}

static struct outcome run_recorded(const struct options *options, struct run run,
                                   strings *unrecorded)
{
    setenv(TOOL_VARIABLE, home_path("lib/nvgen/recorder.so"), true);
    setenv(TRACE_DIRECTORY_VARIABLE, run.directory, true);
    setenv(RUN_VARIABLE, run.id, true);
    if (options->timeline)
        setenv(TRACE_TIMELINE_VARIABLE, "1", true);
    struct watch watch = start_watch(run);
    struct outcome outcome = run_command(options->program, watch_processes, &watch);
    watch.command = outcome.pid;
    end_watch(&watch, outcome.peak_rss_bytes);
    *unrecorded = watch.unrecorded;
    return outcome;
}

static struct outcome run_captured(const struct options *options, const char *nsys, struct run run)
{
    strings starter = STRINGS(own_program(), "run", "--");
    push_all(&starter, options->program);
    struct outcome outcome =
        run_under_nsys(nsys, capture_stem(run.directory, run.launch.rank), starter);
    /* nsys has started the starter, which has said why it got no further. */
    const char *name = options->program.items[0];
    if (outcome.status == STATUS_NOT_FOUND || outcome.status == STATUS_CANNOT_RUN)
        outcome.started &= strchr(name, '/') ? is_executable(name) : !!find_program(name);
    return outcome;
}

/* With the wrappers that were held back from nsys. */
static int become_wrapped_command(const struct options *options)
{
    if (variable(LATER_PRELOAD_VARIABLE))
        add_to_variable("LD_PRELOAD", variable(LATER_PRELOAD_VARIABLE), false);
    unsetenv(LATER_PRELOAD_VARIABLE);
    return become_command(options->program);
}

int command_run(const struct options *given)
{
    struct options own = *given, *options = &own;
    if (leave_nsys())
        return become_wrapped_command(options);
    if (options->gpu && variable(TOOL_VARIABLE))
        fatal("--gpu starts nsys, but " TOOL_VARIABLE " names a tool already; leave one out");
    const char *nsys = options->gpu ? find_nsys("--gpu") : NULL;
    stop_on_errors();
    struct survey survey = options->automatic
                               ? survey_command(&options->libraries, options->program)
                               : (struct survey){0};
    const json_t *libraries = options->libraries.count ? add_wrappers(options) : NULL, *library;
    size_t index;
    bool uses_cuda = options->automatic && add_found_wrappers(options, survey, libraries);
    json_array_foreach (libraries, index, library)
        uses_cuda |= json_is_true(json_object_get(library, "cuda"));
    const char *throttle = variable("NVGEN_THROTTLE");
    if (throttle ? options->throttle && strcasecmp(throttle, "off") == 0
                 : options->throttle || options->automatic)
        setenv("NVGEN_THROTTLE", "on", true);
    if (options->show)
        setenv("NVGEN_SHOW", "1", true);
    if (options->kokkos)
        attach_kokkos_tool(options->program);
    if (variable(TOOL_VARIABLE)) {
        if (read_launch().rank == 0)
            warn_of_doubles(options->program);
        return become_command(options->program);
    }

    struct launch launch = read_launch();
    struct run run =
        start_trace(absolute_path(options->job.output ? options->job.output : DEFAULT_TRACE),
                    (struct trace_index){options->program, .uses_cuda = uses_cuda}, launch);
    if (!run.directory)
        return become_wrapped_command(options);
    strings unrecorded = {0};
    struct outcome outcome =
        nsys ? run_captured(options, nsys, run) : run_recorded(options, run, &unrecorded);
    int status = outcome.status;
    signal(SIGPIPE, SIG_IGN); /* the status is the command's, whoever reads the report */
    const char *trace = finish_trace(run, unrecorded, outcome);
    if (launch.rank == 0)
        warn_of_doubles(options->program);
    if (!trace || !outcome.started || options->quiet || launch.rank != 0)
        return status;

    struct profile *profile = read_profile(trace, (struct reading){0});
    /* A launcher that is ending its job passes no more output on. */
    FILE *terminal = launch.size != 1 && outcome.was_terminated ? fopen("/dev/tty", "we") : NULL;
    print_text(terminal ? terminal : stderr,
               (struct report){profile, profile->has_gpu ? VIEW_GPU : VIEW_TOP_DOWN, -1});
    if (terminal)
        fclose(terminal);
    json_array_foreach (libraries, index, library)
        explain_gaps(library, profile);
    if (options->kokkos)
        explain_silent_kokkos(profile);
    return status;
}
