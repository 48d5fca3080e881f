#include "driver/inputs.h"

#include "base/files.h"
#include "driver/libraries.h"
#include "host/compiler.h"
#include "host/conda.h"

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
