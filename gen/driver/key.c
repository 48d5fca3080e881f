/* A key must change with anything that changes the output, so it is a hash of every field of the
 * options, found by their shape. A new field counts without being named here. This file names only
 * the fields whose meaning depends on the working directory or on a tool's answer, and replaces
 * each with what it means. The contents of files are no part of a key: a cache entry has their
 * stamps. */
#include "driver/key.h"

#include "base/files.h"
#include "base/shape.h"
#include "driver/libraries.h"
#include "host/compiler.h"
#include "host/conda.h"
#include "host/database.h"
#include "host/packages.h"

extern const struct shape *const shape_of_job_options;

/* A link stays one: its name may be the library's, and a header's neighbours are those beside it.
 */
static const char *located(const char *name)
{
    const char *directory = path_exists(name) ? real_path(directory_of(name)) : NULL;
    return directory ? path_from(directory, base_name(name)) : name;
}

static const char *resolved(const char *name)
{
    return name && real_path(name) ? real_path(name) : name;
}

static void replace_paths(strings *paths, const char *(*form)(const char *))
{
    *paths = concatenated(*paths, (strings){0});
    each (path, *paths)
        *path = form(*path);
}

/* Their flags may be relative to the working directory, or come from packages that they require. */
static strings describe_packages(const struct job_options *set)
{
    strings names = set->packages.count ? set->packages : set->package_choices, answers = {0};
    bool is_chosen = false;
    each (name, names) {
        const char *flags = is_chosen ? NULL : describe_package(*name);
        const char *conda = conda_package(*name) ? describe_package(conda_package(*name)) : NULL;
        push_all(&answers, STRINGS(*name, flags ? flags : "", conda ? conda : ""));
        is_chosen |= flags && !set->packages.count;
    }
    return answers;
}

uint64_t key_of_library(uint64_t key, const struct job_options *library)
{
    struct job_options set = *library;
    set.output = NULL; /* for run it is the trace's directory */
    set.database = resolved(set.database);
    set.flags = STRINGS(describe_flags(set.flags));
    set.build_flags = STRINGS(describe_flags(build_flags(set.build_flags)));
    set.package_choices = describe_packages(library);
    replace_paths(&set.files, located);
    replace_paths(&set.library_files, located);
    replace_paths(&set.packages, located);
    replace_paths(&set.linked, located);
    replace_paths(&set.users, located);
    replace_paths(&set.roots, resolved);
    replace_paths(&set.root_files, resolved);
    replace_paths(&set.library_directories, resolved);
    /* A rules file's path stands for all that was read from it. */
    set.rules_names = (strings){0};
    each (rules, set.rules)
        push(&set.rules_names, resolved((*rules)->path));
    set.rules = (rules_files){0};
    set.file_settings = (struct settings){0};
    return hash_value(key, shape_of_job_options, &set);
}

uint64_t key_of_request(option_sets libraries)
{
    uint64_t key = 0;
    each (library, libraries) {
        option_sets sets = split_libraries(library);
        each (set, sets)
            key = key_of_library(key, set);
    }
    return key;
}

uint64_t key_as_spelt(option_sets libraries)
{
    uint64_t key = hash_text(key_of_request(libraries), absolute_path("."));
    each (library, libraries)
        key = hash_value(key, shape_of_job_options, library);
    return key;
}
