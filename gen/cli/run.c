/* nvgen run. */
#include "core/run.h"
#include "base/files.h"
#include "cli/automatic.h"
#include "cli/commands.h"
#include "cli/preload.h"
#include "host/home.h"
#include "host/process.h"
#include "loader/table_format.h"
#include "report/read/input.h"
#include "report/write/formats.h"
#include "run/directory.h"
#include "run/kokkos.h"
#include "run/nsys.h"
#include "run/server.h"
#include "run/strays.h"
#include "run/unreached.h"
#include "run/watch.h"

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
    setenv(TOOL_VARIABLE, home_path(RECORDER_FILE), true);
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

/* The wrappers that were held back from nsys. */
static void preload_held_back(void)
{
    if (variable(LATER_PRELOAD_VARIABLE))
        add_to_variable("LD_PRELOAD", variable(LATER_PRELOAD_VARIABLE), false);
    unsetenv(LATER_PRELOAD_VARIABLE);
}

static int become_wrapped_command(const struct options *options)
{
    preload_held_back();
    return become_command(options->program);
}

/* What the command is wrapped with. */
struct wrapping {
    const json_t *libraries; /* those that the user has named; may be null */
    struct survey survey;
    struct server server;
    bool uses_cuda;
};

/* The server is started before the environment has any wrappers in it. Without --auto it only
 * collects messages, which takes a trace to keep them in, and an outer run's server does as well.
 */
static struct wrapping *start_wrapping(struct options *options)
{
    struct wrapping *wrapping = NEW(struct wrapping);
    if (options->automatic)
        wrapping->survey = survey_command(&options->libraries, options->program);
    wrapping->libraries = options->libraries.count ? build_named(options) : NULL;
    const json_t *library;
    size_t index;
    json_array_foreach (wrapping->libraries, index, library)
        wrapping->uses_cuda |= json_is_true(json_object_get(library, "cuda"));
    if (options->automatic)
        wrapping->server = start_server(
            start_automatic(&wrapping->survey, wrapping->libraries, &wrapping->uses_cuda));
    else if (wrapping->libraries && !variable(TOOL_VARIABLE) && !variable(SERVER_VARIABLE))
        wrapping->server = start_server(NULL);
    preload_all(options, wrapping->libraries);
    return wrapping;
}

/* Gives a line for each function that some caller's calls do not reach. */
static strings end_wrapping(const struct options *options, const struct wrapping *wrapping,
                            struct outcome outcome, bool is_recorded)
{
    strings messages = stop_server(wrapping->server);
    if (options->automatic && outcome.started && read_launch().rank == 0)
        end_automatic(options, &wrapping->survey, messages, is_recorded ? outcome.wall_ns : 0);
    return messages_of_kind(messages, MESSAGE_UNREACHED);
}

/* With no trace of its own, `run` stays only to serve --auto. */
static int run_untraced(const struct options *options, const struct wrapping *wrapping)
{
    if (!wrapping->server.pid)
        return become_wrapped_command(options);
    preload_held_back();
    struct outcome outcome = run_command(options->program, NULL, NULL);
    strings unreached = end_wrapping(options, wrapping, outcome, false);
    if (unreached.count && !options->quiet && read_launch().rank == 0)
        note_unreached(unreached, NULL);
    return outcome.status;
}

static void set_switches(const struct options *options)
{
    const char *throttle = variable("NVGEN_THROTTLE");
    if (throttle ? options->throttle && strcasecmp(throttle, "off") == 0
                 : options->throttle || options->automatic)
        setenv("NVGEN_THROTTLE", "on", true);
    if (options->show)
        setenv("NVGEN_SHOW", "1", true);
    if (options->kokkos)
        attach_kokkos_tool(options->program);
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
    const struct wrapping *wrapping = start_wrapping(options);
    set_switches(options);
    if (variable(TOOL_VARIABLE))
        return run_untraced(options, wrapping);

    struct launch launch = read_launch();
    struct run run = start_trace(
        absolute_path(options->job.output ? options->job.output : DEFAULT_TRACE),
        (struct trace_index){options->program, .uses_cuda = wrapping->uses_cuda}, launch);
    if (!run.directory)
        return run_untraced(options, wrapping);
    strings unrecorded = {0};
    struct outcome outcome =
        nsys ? run_captured(options, nsys, run) : run_recorded(options, run, &unrecorded);
    int status = outcome.status;
    signal(SIGPIPE, SIG_IGN); /* the status is the command's, whoever reads the report */
    strings unreached = end_wrapping(options, wrapping, outcome, true);
    const char *trace = finish_trace(run, unrecorded, outcome);
    const char *list = trace && unreached.count ? save_unreached(trace, launch, unreached) : NULL;
    if (!trace || !outcome.started || options->quiet || launch.rank != 0)
        return status;

    struct profile *profile = read_profile(trace, (struct reading){0});
    /* A launcher that is ending its job passes no more output on. */
    FILE *terminal = launch.size != 1 && outcome.was_terminated ? fopen("/dev/tty", "we") : NULL;
    print_text(terminal ? terminal : stderr,
               (struct report){profile, profile->has_gpu ? VIEW_GPU : VIEW_TOP_DOWN, -1});
    if (terminal)
        fclose(terminal);
    if (options->automatic && !profile->ranges.count && !wrapping->survey.obstacles.count)
        note("--auto found no call into a library but the language's own");
    if (unreached.count)
        note_unreached(unreached, list);
    const json_t *library;
    size_t index;
    json_array_foreach (wrapping->libraries, index, library)
        explain_gaps(library, profile);
    if (options->kokkos)
        explain_silent_kokkos(profile);
    return status;
}
