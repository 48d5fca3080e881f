#include "cli/automatic.h"

#include "base/files.h"
#include "cli/preload.h"
#include "toolchain/cache.h"
#include "toolchain/compiler.h"
#include "toolchain/home.h"
#include "toolchain/launcher.h"
#include "toolchain/loader.h"
#include "toolchain/process.h"

#include <stdio.h>

struct build {
    const struct survey *survey;
    struct cache cache;
    bool with_shipped_rules;
};

static const char *build_wrappers(void *data)
{
    const struct build *build = data;
    struct found found = plan_found(build->survey, build->with_shipped_rules);
    const char *compiler = compiler_command(false).items[0];
    if (summary_of_found(found) && !is_file(compiler) && !find_program(compiler))
        fatal("the wrappers need a C compiler, and there is no '%s'; install one, or name it in CC",
              compiler);
    strings objects = {0};
    struct written written = write_found(found, build->cache.directory, &objects);
    json_t *record = json_object(), *names = put_array(record, "objects"),
           *notes = put_array(record, "notes");
    each (object, objects)
        add_text(names, *object);
    each (text, found.notes)
        add_text(notes, *text);
    if (!build->with_shipped_rules)
        add_text(notes,
                 "no library gets its shipped rules, since the wrappers of one did not compile");
    bool uses_cuda = false;
    size_t missed = 0;
    each (job, found.list) {
        uses_cuda |= job->uses_cuda;
        missed += job->plan->missed;
        if (job->mismatch)
            add_text(notes, format("%s; its calls get ranges, but no arguments or spans",
                                   printable(job->mismatch)));
    }
    put_flag(record, "cuda", uses_cuda);
    put_number(record, "missed", missed);
    put_text(record, "summary", summary_of_found(found));
    const char *text = json_dumps(record, JSON_COMPACT);
    push(&written.inputs, own_program());
    cache_store(build->cache, record, written.inputs, written.outputs);
    return text;
}

/* Null after saying why. */
static json_t *build_apart(const void *survey, struct cache cache)
{
    struct attempt attempt = attempt_apart(build_wrappers, &(struct build){survey, cache, true});
    if (!attempt.result)
        attempt = attempt_apart(build_wrappers, &(struct build){survey, cache, false});
    if (attempt.result || read_launch().rank == 0)
        fputs(attempt.messages, stderr);
    return attempt.result ? json_loads(attempt.result, 0, NULL) : NULL;
}

static strings key_of(const struct survey *survey)
{
    strings key = STRINGS("--auto");
    const strings lists[] = {survey->files,
                             survey->later,
                             survey->of_launchers,
                             survey->skipped,
                             survey->common.preloaded,
                             flags_from(absolute_path("."), survey->common.flags, true)};
    for (size_t i = 0; i < COUNT(lists); i++)
        push(&key, join(lists[i], "\n"));
    each (directory, survey->common.library_directories)
        push(&key, absolute_path(*directory));
    each (rules, survey->common.rules)
        push(&key, absolute_path((*rules)->path));
    return key;
}

static void say_what_is_wrapped(const struct options *options, const struct survey *survey,
                                const json_t *record, bool has_others)
{
    static const char unseen[] =
        "; add a library that is loaded later with -l, and a child program with --used-by";
    const json_t *text;
    size_t index;
    json_int_t missed = json_integer_value(json_object_get(record, "missed"));
    const char *summary = get_text(record, "summary"),
               *rest = missed ? format("; 'nvgen list --used-by' says why not %" JSON_INTEGER_FORMAT
                                       " more",
                                       missed)
                              : "";
    if (!record)
        warning("--auto wraps nothing, and the command runs without it");
    else if (!summary && !has_others)
        warning("--auto finds no call into a library but the language's own%s%s", rest, unseen);
    else if (summary && !options->quiet)
        note("--auto wraps %s%s%s", summary, rest, survey->has_additions ? "" : unseen);
    json_array_foreach (json_object_get(record, "notes"), index, text)
        if (!options->quiet)
            note("%s", json_string_value(text));
}

bool add_found_wrappers(const struct options *options, struct survey survey, const json_t *given)
{
    bool speaks = read_launch().rank == 0;
    each (obstacle, survey.obstacles)
        if (speaks)
            warning("%s; --auto wraps nothing in it", *obstacle);
    if (!survey.processes.count &&
        (survey.obstacles.count || !started_by(options->program).launchers.count))
        return false;
    const json_t *library, *name;
    size_t index, inner;
    json_array_foreach (given, index, library)
        json_array_foreach (json_object_get(library, "skipped"), inner, name)
            push(&survey.skipped, json_string_value(name));
    survey.common.preloaded = preloaded_wrappers();

    struct cache cache = cache_open(key_of(&survey));
    const json_t *record = load_or_build(&cache, build_apart, &survey);
    json_array_foreach (json_object_get(record, "objects"), index, name)
        preload(options, cache.directory, json_string_value(name));
    if (speaks)
        say_what_is_wrapped(options, &survey, record, given || survey.common.preloaded.count);
    return json_is_true(json_object_get(record, "cuda"));
}
