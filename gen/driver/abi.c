#include "driver/abi.h"

#include "base/files.h"
#include "driver/libraries.h"
#include "elf/loader.h"
#include "host/compiler.h"
#include "host/conda.h"
#include "host/libraries.h"
#include "host/packages.h"

/* A library to be wrapped, as -lNAME or as a file. */
struct wanted {
    const char *name, *file;
    const char *stem; /* as "libmpi" */
};

typedef LIST(struct wanted) wanted_list;

static const char *stem_of(const char *path)
{
    const char *name = base_name(path), *suffix = strstr(name, ".so");
    return suffix ? copy_bytes(name, (size_t)(suffix - name)) : name;
}

static struct package package_if_any(const char *name)
{
    return package_exists(name) ? read_package(name) : (struct package){0};
}

/* Of a rules file's, the first that pkg-config knows; with a library named there need be none.
 * Conda's serve for what it does not know. */
static void choose_package(struct job_options *options)
{
    strings chosen = {0};
    each (name, options->packages)
        push(&chosen,
             conda_package(*name) && !package_exists(*name) ? conda_package(*name) : *name);
    each (name, options->package_choices)
        if (!chosen.count && package_exists(*name))
            push(&chosen, *name);
    each (name, options->package_choices)
        if (!chosen.count && options->needs_package && (conda_package(*name) || !name[1]))
            push(&chosen, conda_package(*name) ? conda_package(*name) : *name);
    options->packages = chosen;
}

static wanted_list wanted_by(const struct job_options *options)
{
    wanted_list list = {0};
    strings names = {0};
    push_all(&names, options->library_names);
    each (package, options->packages)
        if (!options->library_names.count && !options->library_files.count)
            push_all(&names, package_if_any(*package).libraries);
    each (name, names)
        push(&list, {*name, NULL, **name == ':' ? stem_of(*name + 1) : format("lib%s", *name)});
    each (file, options->library_files)
        push(&list, {NULL, *file, stem_of(*file)});
    return list;
}

strings find_linked(const struct job_options *options, strings command)
{
    option_sets sets = split_libraries(options);
    wanted_list all = {0};
    each (set, sets) {
        if (!set->library_names.count && !set->library_files.count)
            choose_package(set);
        wanted_list own = wanted_by(set);
        each (wanted, own)
            push(&all, *wanted);
    }
    strings loaded = all.count ? libraries_loaded_by(command) : (strings){0}, linked = {0};
    each (path, loaded)
        each (wanted, all)
            if (starts_with(base_name(*path), wanted->stem) && !contains(linked, *path))
                push(&linked, *path);
    return linked;
}

/* The file that goes with the header, or null. Debian's package for MPICH has -lmpich for -lmpi. */
static const char *described(struct wanted wanted, strings packages, strings given_directories)
{
    if (wanted.file && (path_exists(wanted.file) || strchr(wanted.file, '/')))
        return wanted.file;
    const char *name = wanted.name ? wanted.name : format(":%s", wanted.file);
    strings directories = {0};
    push_all(&directories, given_directories);
    each (at, packages) {
        struct package package = package_if_any(*at);
        push_all(&directories, package.library_directories);
        each (library, package.libraries)
            if (!contains(package.libraries, name) && starts_with(*library, name))
                name = *library;
    }
    return find_library(name, directories);
}

static bool same_abi(const char *path, const char *other)
{
    return soname_of(path) && soname_of(other) && equal(soname_of(path), soname_of(other));
}

/* Whether it has a quarter of the library's functions. The rest may be internal ones. */
static bool stands_in_for(const char *path, const char *library)
{
    struct symbol_table own = {0}, both = {0};
    read_symbols(&own, path, (strings){0});
    read_symbols(&both, library, (strings){0});
    size_t wanted = both.defined.count;
    read_symbols(&both, path, (strings){0});
    return 4 * (own.defined.count + wanted - both.defined.count) > wanted;
}

/* One for each ABI. A longer name, as libmpich or libmpi_cray, counts by its functions. */
static strings linked_for(struct wanted wanted, const char *library, strings candidates)
{
    strings found = {0};
    for (int by_function = 0; by_function <= (soname_of(library) != NULL) && !found.count;
         by_function++)
        each (path, candidates) {
            bool is_new = soname_of(*path);
            each (earlier, found)
                is_new &= !same_abi(*earlier, *path);
            if (is_new &&
                (by_function
                     ? starts_with(base_name(*path), wanted.stem) && stands_in_for(*path, library)
                     : equal(stem_of(*path), wanted.stem) || same_abi(*path, library)))
                push(&found, *path);
        }
    return found;
}

/* From pkg-config, by its search or beside the library; or else in the library's prefix, if the
 * link for compilers there shows that the headers are this version's. */
static bool take_header_of(struct job_options *options, struct wanted wanted, const char *linked)
{
    if (path_exists(options->files.items[0]) || options->packages.count > 1)
        return false;
    const char *directory = directory_of(real_path(linked)),
               *listed = options->file_settings.package;
    strings names = split(listed ? listed : "", ",");
    push_all(&names, options->packages);
    wanted = (struct wanted){wanted.stem + (starts_with(wanted.stem, "lib") ? strlen("lib") : 0),
                             NULL, wanted.stem};
    each (name, names) {
        strings ways = STRINGS(*name, format("%s/pkgconfig/%s.pc", directory, *name));
        each (way, ways)
            if (package_exists(*way) &&
                same_abi(described(wanted, STRINGS(*way), (strings){0}), linked)) {
                options->packages = STRINGS(*way);
                return true;
            }
    }
    const char *include = path_from(directory_of(directory), "include");
    if (!is_file(path_from(include, options->files.items[0])) ||
        !same_abi(format("%s/%s.so", directory, stem_of(linked)), linked))
        return false;
    strings flags = STRINGS("-I", include);
    push_all(&flags, options->flags);
    options->flags = flags;
    options->packages = (strings){0};
    return true;
}

/* By a path, a flag or a variable. */
static bool header_is_placed(const struct job_options *options, strings packages)
{
    strings directories = include_directories_in(options->flags);
    push_all(&directories, include_directories_in(options->build_flags));
    push_all(&directories, directories_in_variable("CPATH"));
    each (name, packages)
        if (find_in(directories_in_variable("PKG_CONFIG_PATH"), STRINGS(format("%s.pc", *name))))
            return true;
    return path_exists(options->files.items[0]) || options->database ||
           find_in(directories, STRINGS(options->files.items[0]));
}

static bool loads_it_from_elsewhere(const struct job_options *options)
{
    wanted_list list = wanted_by(options);
    each (wanted, list)
        each (path, options->linked)
            if (equal(stem_of(*path), wanted->stem) && !is_in_conda(*path))
                return true;
    return false;
}

/* Conda's programs load its libraries, if only later by dlopen, so its headers come first for them.
 */
static void prefer_conda(struct job_options *options, strings named_packages)
{
    strings names = named_packages.count ? named_packages : options->package_choices;
    if (loads_it_from_elsewhere(options) ||
        (options->files.count && header_is_placed(options, names)))
        return;
    strings packages = {0}, flags = {0}, directories = {0};
    bool has_package = false;
    each (name, names) {
        if (named_packages.count || (!has_package && conda_package(*name)))
            push(&packages, conda_package(*name) ? conda_package(*name) : *name);
        has_package |= conda_package(*name) != NULL;
    }
    strings own = options->files.count ? conda_flags_for(options->files.items[0]) : (strings){0};
    if (options->files.count && !own.count && !has_package)
        return;
    if (packages.count || !options->needs_package)
        options->packages = packages;
    push_all(&flags, options->flags);
    push_all(&flags, own);
    options->flags = flags;
    push_all(&directories, options->library_directories);
    push_all(&directories, conda_directories("lib"));
    options->library_directories = directories;
}

struct abi follow_linked(struct job_options *options)
{
    strings named_packages = options->packages;
    choose_package(options);
    if (options->in_conda || runs_in_conda(options->users))
        prefer_conda(options, named_packages);
    /* Shipped wrappers are reached through their own library only. */
    wanted_list list = options->mode == MODE_LINK || options->mode == MODE_PRELOAD
                           ? wanted_by(options)
                           : (wanted_list){0};
    strings names = {0}, files = {0}, sonames = {0};
    const char *mismatch = NULL;
    bool changed = false;
    each (wanted, list) {
        const char *library = described(*wanted, options->packages, options->library_directories);
        strings linked = linked_for(*wanted, library, options->linked);
        if (!linked.count || (library && !soname_of(library)) ||
            (linked.count == 1 && same_abi(linked.items[0], library))) {
            push(wanted->name ? &names : &files, wanted->name ? wanted->name : wanted->file);
        } else {
            changed = true;
            push_all(&files, linked);
            if (options->files.count &&
                (linked.count > 1 || !take_header_of(options, *wanted, linked.items[0])))
                mismatch = format("the command loads %s, but %s goes with %s",
                                  join(linked, " and "), options->files.items[0],
                                  library ? soname_of(library) : "no library that nvgen finds");
            library = linked.items[0];
        }
        const char *soname = soname_of(library);
        if (soname && *wanted->stem && options->files.count)
            push_all(&sonames, STRINGS(wanted->stem, soname));
    }
    if (changed) {
        options->library_names = names;
        options->library_files = files;
    }
    return (struct abi){mismatch, mismatch ? (strings){0} : sonames};
}
