#include "run/command.h"

#include "base/files.h"
#include "core/run.h"
#include "core/window_option.h"
#include "emit/output.h"
#include "host/home.h"
#include "loader/table_format.h"
#include "record/trace_format.h"
#include "run/automatic.h"
#include "run/kokkos.h"
#include "run/nsys.h"
#include "run/preload.h"
#include "run/private.h"
#include "run/server.h"
#include "run/strays.h"
#include "run/tracing.h"
#include "run/unreached.h"
#include "run/watch.h"

#include <signal.h>
#include <stdlib.h>

static struct outcome run_recorded(const struct run_options *options, const char *recorder,
                                   struct run run, strings *unrecorded)
{
    setenv(TOOL_VARIABLE, recorder, true);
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

static struct outcome run_captured(const struct run_options *options, const char *nsys,
                                   struct run run)
{
    strings starter = STRINGS(own_program(), "run", "--");
    push_all(&starter, options->program);
    struct private_place place = make_private_place(capture_stem(run.directory, run.launch.rank));
    if (!place.stem)
        return (struct outcome){.status = EXIT_BAD_INPUT};
    struct outcome outcome = run_under_nsys(nsys, place.stem, starter);
    leave_private_place(place);
    /* nsys has started the starter, which has said why it got no further. */
    const char *name = options->program.items[0];
    if (outcome.status == STATUS_NOT_FOUND || outcome.status == STATUS_CANNOT_RUN)
        outcome.started &= strchr(name, '/') ? is_executable(name) : !!find_program(name);
    return outcome;
}

/* What the command is wrapped with. */
struct wrapping {
    wrappers_list libraries;
    struct survey *survey;
    struct server server;
    bool uses_cuda;
};

static bool build_named(const struct run_options *options, struct wrapping *wrapping)
{
    struct survey *survey = wrapping->survey;
    strings notes = {0};
    const wrappers_list *built = survey
                                     ? find_or_build_usable(survey->own, options->program, &notes)
                                     : find_or_build_wrappers(options->libraries, options->program);
    bool speaks = read_launch().rank == 0;
    each (text, notes)
        if (speaks)
            note("%s", *text);
    if (!built)
        return false;
    wrapping->libraries = *built;
    each (library, *built) {
        wrapping->uses_cuda |= library->uses_cuda;
        if (survey)
            push(&survey->request.named, {library->name, library->wrapped, library->skipped});
        if (library->mismatch && speaks)
            warning("%s; its calls get ranges, but no arguments or spans. Name its own header and "
                    "library with --pkg, or with -I and -L",
                    printable(library->mismatch));
    }
    return true;
}

/* The server is started before the environment has any wrappers in it. Without --auto it only
 * collects messages, which takes a trace to keep them in, and an outer run's server does as well.
 */
static bool start_wrapping(const struct run_options *options, struct wrapping *wrapping)
{
    if (options->automatic &&
        !(wrapping->survey = survey_command(options->libraries, options->program)))
        return false;
    if (!build_named(options, wrapping))
        return false;
    const struct tables *tables = NULL;
    if (options->automatic && !(tables = start_automatic(wrapping->survey, &wrapping->uses_cuda)))
        return false;
    if (tables ||
        (wrapping->libraries.count && !variable(TOOL_VARIABLE) && !variable(SERVER_VARIABLE)))
        wrapping->server = start_server(tables);
    each (library, wrapping->libraries)
        preload(library->directory, shared_object_name(library->name), options->gpu);
    if (options->automatic)
        preload(directory_of(home_path(AUTO_FILE)), base_name(AUTO_FILE), options->gpu);
    return true;
}

/* Gives a line for each function that some caller's calls do not reach. */
static strings end_wrapping(const struct run_options *options, const struct wrapping *wrapping,
                            struct outcome outcome, bool is_recorded)
{
    strings messages = stop_server(wrapping->server);
    if (options->automatic && outcome.started && read_launch().rank == 0)
        end_automatic(wrapping->survey, messages, is_recorded ? &outcome : NULL, options->quiet);
    return messages_of_kind(messages, MESSAGE_UNREACHED);
}

/* With no trace of its own, `run` stays only to serve --auto. */
static struct run_result run_untraced(const struct run_options *options,
                                      const struct wrapping *wrapping)
{
    preload_held_back();
    if (!wrapping->server.pid)
        return (struct run_result){.outcome.status = become_command(options->program)};
    struct outcome outcome = run_command(options->program, NULL, NULL);
    strings unreached = end_wrapping(options, wrapping, outcome, false);
    if (unreached.count && !options->quiet && read_launch().rank == 0)
        note_unreached(unreached, NULL);
    return (struct run_result){.outcome = outcome};
}

static void set_switches(const struct run_options *options)
{
    const char *throttle = variable("NVGEN_THROTTLE");
    if (throttle ? options->throttle && strcasecmp(throttle, "off") == 0
                 : options->throttle || options->automatic)
        setenv("NVGEN_THROTTLE", options->throttle ? "on" : "auto", true);
    if (options->window)
        setenv(WINDOW_VARIABLE, options->window, true);
    if (options->show)
        setenv("NVGEN_SHOW", "1", true);
    if (options->kokkos)
        attach_kokkos_tool(options->program);
}

struct run_result run_wrapped(const struct run_options *options)
{
    const struct run_result refused = {.outcome.status = EXIT_BAD_INPUT};
    struct wrapping wrapping = {0};
    if (leave_nsys()) {
        restore_temporary_directory();
        announce_command();
        return run_untraced(options, &wrapping);
    }
    if (options->gpu && variable(TOOL_VARIABLE)) {
        error("--gpu starts nsys, but " TOOL_VARIABLE " names a tool already; leave one out");
        return refused;
    }
    const char *nsys = options->gpu ? find_nsys("--gpu") : NULL;
    if (nsys && options->window)
        require_capture_range(nsys);
    const char *recorder =
        options->gpu || variable(TOOL_VARIABLE) ? NULL : home_path(RECORDER_FILE);
    if (!variable(TOOL_VARIABLE))
        announce_trace(options->trace);
    if (error_count() || !start_wrapping(options, &wrapping))
        return refused;
    set_switches(options);
    struct run run = {0};
    if (!error_count() && !variable(TOOL_VARIABLE))
        run = start_trace(absolute_path(options->trace),
                          (struct trace_index){options->program, .uses_cuda = wrapping.uses_cuda},
                          read_launch());
    if (error_count())
        return refused;
    if (!run.directory)
        return run_untraced(options, &wrapping);

    strings unrecorded = {0};
    struct run_result result = {.wrappers = wrapping.libraries, .survey = wrapping.survey};
    result.outcome =
        nsys ? run_captured(options, nsys, run) : run_recorded(options, recorder, run, &unrecorded);
    signal(SIGPIPE, SIG_IGN); /* the status is the command's, whoever reads the report */
    result.unreached = end_wrapping(options, &wrapping, result.outcome, true);
    result.trace = finish_trace(run, unrecorded, result.outcome);
    if (result.trace && result.unreached.count)
        result.unreached_file = save_unreached(result.trace, run.launch, result.unreached);
    return result;
}
