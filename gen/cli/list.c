/* nvgen list. */
#include "cli/commands.h"
#include "cli/require.h"
#include "driver/auto.h"
#include "emit/manifest.h"

#include <stdio.h>

static void print(const struct options *options, jobs list)
{
    each (job, list)
        fputs(text_of(options->json ? emit_manifest(job->plan) : emit_listing(job->plan)), stdout);
}

static void list_found(const struct options *options)
{
    const struct survey *survey = survey_command(options->libraries, (strings){0});
    if (!survey)
        exit_failed();
    each (obstacle, survey->obstacles)
        error("%s; 'run --auto' wraps nothing in it. To list a header's functions, name it",
              *obstacle);
    stop_on_errors();
    struct found found;
    if (!plan_found(survey, &found))
        exit_failed();
    print(options, found.list);
    each (text, found.notes)
        note("%s", *text);
    if (!summary_of_found(found))
        fatal("there is no call to wrap into a library but the language's own");
    if (!options->json)
        printf("\n'nvgen run --auto' wraps %s.\n", summary_of_found(found));
}

/* A plan that wraps nothing is listed too: the reasons are the way out. */
int command_list(const struct options *options)
{
    if (options->automatic) {
        list_found(options);
        return 0;
    }
    jobs list = require_sound_plans(options->libraries);
    print(options, list);
    return have_wrappers(list) ? 0 : EXIT_BAD_INPUT;
}
