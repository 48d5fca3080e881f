/* nvgen run. */
#include "base/files.h"
#include "cli/commands.h"
#include "report/read/counters.h"
#include "report/read/input.h"
#include "report/read/labels.h"
#include "report/write/formats.h"
#include "run/command.h"
#include "run/preload.h"
#include "run/unreached.h"

static void explain_silent_kokkos(const struct profile *profile)
{
    each (range, profile->ranges)
        if (strcmp((*range)->domain, "Kokkos") == 0)
            return;
    warning(
        "Kokkos sent no event; it loads the tool only if it was built with Kokkos_ENABLE_LIBDL, "
        "and is not given another by --kokkos-tools-libs");
}

static void print_report(const struct run_result *result, struct profile *profile)
{
    /* A launcher that is ending its job passes no more output on. */
    FILE *terminal =
        read_launch().size != 1 && result->outcome.was_terminated ? fopen("/dev/tty", "we") : NULL;
    print_text(
        terminal ? terminal : stderr,
        (struct report){profile, profile->has_gpu ? VIEW_GPU : VIEW_TOP_DOWN, -1, ALL_LISTS});
    if (terminal)
        fclose(terminal);
    if (result->survey && !profile->ranges.count && !result->survey->obstacles.count)
        note("--auto found no call into a library but the language's own");
    if (variable("NVGEN_LEVEL") && strcasecmp(variable("NVGEN_LEVEL"), "none") == 0)
        note("NVGEN_LEVEL=none hides all of nvgen's ranges");
    if (result->unreached.count)
        note_unreached(result->unreached, result->unreached_file);
    struct map labels = {0};
    each (range, profile->ranges)
        map_add(&labels, label_alone((*range)->label));
    each (library, result->wrappers)
        explain_gaps(library, &labels, profile->uses_cuda);
}

int command_run(const struct options *options)
{
    struct window_option window = read_window(options);
    struct run_result result = run_wrapped(
        &(struct run_options){.program = options->program,
                              .libraries = options->libraries,
                              .trace = options->job.output ? options->job.output : DEFAULT_TRACE,
                              .window = options->window,
                              .automatic = options->automatic,
                              .quiet = options->quiet,
                              .timeline = options->timeline,
                              .throttle = options->throttle,
                              .show = options->show,
                              .kokkos = options->kokkos,
                              .gpu = options->gpu});
    bool reads = result.trace && result.outcome.started && read_launch().rank == 0 &&
                 (!options->quiet || (window.label && !options->gpu));
    struct reading reading = {.counters = NEW(struct label_counters), .window = window};
    struct profile *profile = reads ? read_profile(result.trace, reading) : NULL;
    bool lacks_window = reads && window.label && !(profile && profile->window.label);
    profile = options->quiet ? NULL : profile;
    if (profile)
        print_report(&result, profile);
    if (profile && options->kokkos)
        explain_silent_kokkos(profile);
    return lacks_window && !result.outcome.status ? EXIT_BAD_INPUT : result.outcome.status;
}
