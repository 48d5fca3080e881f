#include "driver/inputs.h"

#include "base/files.h"
#include "driver/libraries.h"
#include "toolchain/compiler.h"
#include "toolchain/conda.h"
#include "toolchain/packages.h"

/* A link stays one: its name may be the library's, and a header's neighbours are those beside it.
 */
static const char *located(const char *name)
{
    const char *directory = path_exists(name) ? real_path(directory_of(name)) : NULL;
    return directory ? path_from(directory, base_name(name)) : name;
}

static const char *resolved(const char *name)
{
    return real_path(name) ? real_path(name) : name;
}

static void add_paths(strings *key, strings paths, const char *(*form)(const char *))
{
    push(key, format("%zu", paths.count));
    each (path, paths)
        push(key, form(*path));
}

/* Their flags may be relative to the working directory, or come from packages that they require. */
static void add_packages(strings *key, const struct job_options *set)
{
    strings names = set->packages.count ? set->packages : set->package_choices;
    bool is_chosen = false;
    each (name, names) {
        const char *flags = is_chosen ? NULL : describe_package(*name);
        const char *conda = conda_package(*name) ? describe_package(conda_package(*name)) : NULL;
        push_all(key, STRINGS(flags ? flags : "", conda ? conda : ""));
        is_chosen |= flags && !set->packages.count;
    }
}

static void add_set(strings *key, const struct job_options *set)
{
    push(key, format("%d %d %d %d", set->language, set->all, set->takes_file_lines, set->in_conda));
    const char *const texts[] = {set->name, set->domain, set->prefix,
                                 set->database ? resolved(set->database) : NULL};
    for (size_t i = 0; i < COUNT(texts); i++)
        push(key, texts[i] ? format("=%s", texts[i]) : "");
    push(key, join(set->library_names, "\n"));
    push(key, describe_flags(set->flags));
    push(key, describe_flags(set->build_flags));
    const strings files[] = {set->files, set->library_files, set->packages, set->linked,
                             set->users};
    for (size_t i = 0; i < COUNT(files); i++)
        add_paths(key, files[i], located);
    add_packages(key, set);
    add_paths(key, set->roots, resolved);
    add_paths(key, set->root_files, resolved);
    add_paths(key, set->library_directories, resolved);
    each (rules, set->rules)
        push(key, resolved((*rules)->path));
}

strings describe_library(const struct job_options *given)
{
    strings key = {0};
    option_sets sets = split_libraries(given);
    each (set, sets) {
        add_set(&key, set);
        push(&key, "--and");
    }
    return key;
}

static strings with_listed(strings directories, strings variables)
{
    strings all = {0};
    push_all(&all, directories);
    each (name, variables)
        push_all(&all, directories_in_variable(*name));
    return all;
}

/* Of a place whose directory is missing too, that directory will do, and serves for many. */
static void add_places(strings *places, strings directories, strings names)
{
    each (directory, directories)
        each (name, names) {
            const char *first = path_from(*directory, copy_bytes(*name, strcspn(*name, "/")));
            if (**name != '/')
                push(places, is_directory(first) ? path_from(*directory, *name) : first);
        }
}

/* How they may have been named: from one of the directories, or from a standard one such as
 * /usr/include/x86_64-linux-gnu. */
static strings names_included(strings read, strings directories)
{
    static const char standard[] = "/include/";
    strings names = {0};
    each (path, read) {
        each (directory, directories)
            if (is_under(absolute_path(*path), absolute_path(*directory)))
                push(&names, path_below(absolute_path(*path), absolute_path(*directory)));
        const char *name =
            strstr(*path, standard) ? strstr(*path, standard) + strlen(standard) : NULL;
        const char *target = name ? strstr(name, "-linux-") : NULL;
        if (name)
            push(&names, target && strchr(target, '/') ? strchr(target, '/') + 1 : name);
    }
    return names;
}

static void watch_set(strings *places, const struct job_options *set,
                      const struct output_request *made)
{
    strings libraries = {0}, packages = {0};
    strings directories = with_listed(include_directories_in(made->flags),
                                      STRINGS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"));
    add_places(places, directories, names_included(made->inputs, directories));
    push_all(&directories, STRINGS("/usr/local/include", "/usr/include"));
    push_all(&directories, conda_directories("include"));
    add_places(places, directories, set->files);

    push_all(&libraries, set->library_files);
    each (name, set->library_names)
        push_all(&libraries, **name == ':'
                                 ? STRINGS(*name + 1)
                                 : STRINGS(format("lib%s.so", *name), format("lib%s.a", *name)));
    directories = with_listed(set->library_directories, STRINGS("LIBRARY_PATH", "LD_LIBRARY_PATH"));
    push_all(&directories, conda_directories("lib"));
    add_places(places, directories, libraries);

    strings names = set->packages.count ? set->packages : set->package_choices;
    each (name, names)
        push(&packages, format("%s.pc", *name));
    add_places(
        places,
        with_listed(conda_package_directories(), STRINGS("PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR")),
        packages);
}

strings watched_for(const struct job_options *given, const struct output_request *made)
{
    strings places = {0};
    push_all(&places, given->linked);
    option_sets sets = split_libraries(given);
    each (set, sets)
        watch_set(&places, set, made);
    return places;
}
