#include "cli/preload.h"

#include "base/files.h"
#include "driver/abi.h"
#include "driver/inputs.h"
#include "driver/job.h"
#include "driver/key.h"
#include "driver/libraries.h"
#include "elf/loader.h"
#include "host/cache.h"
#include "host/compiler.h"
#include "host/conda.h"
#include "host/home.h"
#include "host/lock.h"
#include "report/read/labels.h"
#include "run/launcher.h"
#include "run/nsys.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a run needs to know of its wrappers is kept beside them, so a cached run parses nothing. */
static json_t *build_wrappers(option_sets given, struct cache cache)
{
    jobs list = prepare_jobs(given);
    struct written written = write_jobs(list, cache.directory);
    each (job, list)
        push_all(&written.inputs, watched_for(&given.items[job->origin], &job->output));
    json_t *record = json_object(), *libraries = put_array(record, "libraries");
    each (job, list) {
        json_t *library = add_object(libraries), *labels = json_object();
        put_text(library, "name", job->plan->name);
        put_flag(library, "cuda", job->uses_cuda);
        put_text(library, "mismatch", job->mismatch ? job->mismatch : "");
        put_number(library, "missed", job->plan->missed);
        put_number(library, "shared", job->yielded);
        json_t *skipped = put_array(library, "skipped"), *wrapped = put_array(library, "wrapped");
        each (site, job->plan->sites) {
            if (!site->reason)
                put_flag(labels, as_utf8(site->label), true);
            each (symbol, site->function->symbols)
                if (site->settings.kind == KIND_SKIP || !site->reason)
                    add_text(site->reason ? skipped : wrapped, symbol->name);
        }
        json_object_set_new(library, "labels", labels);
    }
    cache_store(cache, record, written.inputs, written.outputs);
    return record;
}

void add_to_variable(const char *name, const char *value, bool in_front)
{
    const char *old = variable(name);
    if (old)
        value = in_front ? format("%s:%s", value, old) : format("%s:%s", old, value);
    setenv(name, value, true);
}

/* LD_PRELOAD splits at spaces, which the library's name and the cache's path may have. So the
 * object has a plain second name, which the loader can also find along LD_LIBRARY_PATH. */
static void preload(const struct options *options, const char *directory, const char *object)
{
    const char *list = options->gpu ? LATER_PRELOAD_VARIABLE : "LD_PRELOAD";
    if (strpbrk(directory, ":;"))
        fatal(
            "the loader cannot take a path with ':' or ';'; name another directory in NVGEN_CACHE");
    if (strpbrk(object, " :$")) {
        const char *plain = format("%" PRIx64 ".nvgen.so", hash_bytes(object, strlen(object)));
        if (symlink(object, path_from(directory, plain)) != 0 && errno != EEXIST)
            fatal("cannot write in '%s': %s", directory, strerror(errno));
        object = plain;
    }
    if (strchr(directory, ' '))
        add_to_variable("LD_LIBRARY_PATH", directory, false);
    add_to_variable(list, strchr(directory, ' ') ? object : path_from(directory, object), false);
    /* AddressSanitizer refuses to start behind any preloaded object unless it is told so. */
    static const char any_order[] = "verify_asan_link_order=0";
    if (!variable("ASAN_OPTIONS") || !starts_with(variable("ASAN_OPTIONS"), any_order))
        add_to_variable("ASAN_OPTIONS", any_order, true);
}

/* Of all the runs that lack the entry, one builds it. */
static json_t *load_or_build(option_sets given)
{
    struct cache cache = cache_open(key_of_request(given));
    json_t *record = cache_load(cache);
    if (!record) {
        cache_lock(&cache);
        if (!cache.directory)
            fatal("cannot write the cache: %s; name another place in NVGEN_CACHE", cache.failure);
        record = cache_load(cache);
        record = record ? record : build_wrappers(given, cache);
        release_lock();
    }
    json_t *libraries = json_object_get(record, "libraries"), *library;
    size_t index;
    json_array_foreach (libraries, index, library)
        put_bytes(library, "directory", cache.directory);
    return libraries;
}

static const char *try_build(void *given)
{
    load_or_build(*(const option_sets *)given);
    return "";
}

/* Each rules file is tried alone, so that one missing header costs no other library its own. */
static bool keep_usable_rules(struct job_options *set, bool speaks)
{
    strings names = set->rules_names, usable = {0};
    bool has_library = false;
    each (name, names) {
        const struct settings *file = &read_named_rules(*name)->file;
        struct job_options alone = *set;
        alone.rules_names = STRINGS(*name);
        bool is_library = file->header || file->library;
        if (!is_library || attempt_apart(try_build, &(option_sets){&alone, 1, 1}).result) {
            push(&usable, *name);
            has_library |= is_library;
        } else if (speaks && has_compiler() && !read_named_rules(*name)->is_shipped) {
            note(
                "the library of '%s' goes by its symbols, since those rules cannot be used; 'nvgen "
                "build --rules %s' says why",
                printable(*name), printable(*name));
        } else if (speaks && !read_named_rules(*name)->is_shipped) {
            note("the library of '%s' goes by its symbols, since there is no C compiler",
                 printable(*name));
        }
    }
    set->rules_names = usable;
    return has_library;
}

json_t *build_named(const struct options *options)
{
    bool in_conda = runs_in_conda(options->program), speaks = read_launch().rank == 0;
    option_sets given = options->libraries;
    each (set, given) {
        set->linked = find_linked(set, options->program);
        set->in_conda = in_conda;
    }
    struct attempt attempt =
        options->automatic ? attempt_apart(try_build, &given) : (struct attempt){"", ""};
    if (attempt.result) {
        fputs(attempt.messages, stderr);
    } else {
        given = (option_sets){0};
        each (set, options->libraries)
            if (set->files.count || !set->rules_names.count || keep_usable_rules(set, speaks))
                push(&given, *set);
    }
    json_t *libraries = given.count ? load_or_build(given) : NULL, *library;
    size_t index;
    json_array_foreach (libraries, index, library)
        if (*get_text(library, "mismatch") && speaks)
            warning("%s; its calls get ranges, but no arguments or spans. Name its own header and "
                    "library with --pkg, or with -I and -L",
                    printable(get_text(library, "mismatch")));
    return libraries;
}

void preload_all(const struct options *options, const json_t *libraries)
{
    const json_t *library;
    size_t index;
    json_array_foreach (libraries, index, library)
        preload(options, get_text(library, "directory"),
                shared_object_name(get_text(library, "name")));
    if (options->automatic)
        preload(options, directory_of(home_path(AUTO_FILE)), base_name(AUTO_FILE));
}

void explain_gaps(const json_t *wrappers, const struct profile *profile)
{
    const char *name = printable(get_text(wrappers, "name"));
    json_int_t missed = json_integer_value(json_object_get(wrappers, "missed"));
    if (missed)
        note("%s of %s cannot be wrapped; 'nvgen list --mode preload' says why",
             counted((uint64_t)missed, "selected function"), name);
    if (!json_object_size(json_object_get(wrappers, "labels")))
        return;
    each (range, profile->ranges)
        if (json_object_get(json_object_get(wrappers, "labels"), label_alone((*range)->label)))
            return;
    warning("the wrappers of %s got no call", name);
    json_int_t shared = json_integer_value(json_object_get(wrappers, "shared"));
    if (shared) {
        note("calls of %s of it show under another library, which selects them too",
             counted((uint64_t)shared, "function"));
        return;
    }
    if (variable("NVGEN_TO"))
        note("NVGEN_TO may have sent their ranges to another tool");
    if (variable("NVGEN_LEVEL") || variable("NVGEN_FILTER"))
        note("NVGEN_LEVEL or NVGEN_FILTER may have switched their ranges off");
    note("if the program does use it, the likely cause is static linking%s, for which there is "
         "--mode link, or calls through pointers, for which there is --mode ship",
         profile->uses_cuda ? " (nvcc's default for the CUDA runtime: try -cudart shared)" : "");
}
