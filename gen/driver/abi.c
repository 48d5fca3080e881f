#include "driver/abi.h"

#include "base/files.h"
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
static void choose_package(struct unresolved *set)
{
    strings chosen = {0};
    each (name, set->options.packages)
        push(&chosen,
             conda_package(*name) && !package_exists(*name) ? conda_package(*name) : *name);
    each (name, set->package_choices)
        if (!chosen.count && package_exists(*name))
            push(&chosen, *name);
    each (name, set->package_choices)
        if (!chosen.count && set->needs_package && (conda_package(*name) || !name[1]))
            push(&chosen, conda_package(*name) ? conda_package(*name) : *name);
    set->options.packages = chosen;
}

static wanted_list wanted_by(const struct unresolved *set)
{
    wanted_list list = {0};
    strings names = {0};
    push_all(&names, set->options.library_names);
    each (package, set->options.packages)
        if (!set->options.library_names.count && !set->options.library_files.count)
            push_all(&names, package_if_any(*package).libraries);
    each (name, names)
        push(&list, {*name, NULL, **name == ':' ? stem_of(*name + 1) : format("lib%s", *name)});
    each (file, set->options.library_files)
        push(&list, {NULL, *file, stem_of(*file)});
    return list;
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
static bool take_header_of(struct unresolved *set, struct wanted wanted, const char *linked)
{
    if (path_exists(set->options.files.items[0]) || set->options.packages.count > 1)
        return false;
    const char *directory = directory_of(real_path(linked)), *listed = set->file_settings.package;
    strings names = split(listed ? listed : "", ",");
    push_all(&names, set->options.packages);
    wanted = (struct wanted){wanted.stem + (starts_with(wanted.stem, "lib") ? strlen("lib") : 0),
                             NULL, wanted.stem};
    each (name, names) {
        strings ways = STRINGS(*name, format("%s/pkgconfig/%s.pc", directory, *name));
        each (way, ways)
            if (package_exists(*way) &&
                same_abi(described(wanted, STRINGS(*way), (strings){0}), linked)) {
                set->options.packages = STRINGS(*way);
                return true;
            }
    }
    const char *include = path_from(directory_of(directory), "include");
    if (!is_file(path_from(include, set->options.files.items[0])) ||
        !same_abi(format("%s/%s.so", directory, stem_of(linked)), linked))
        return false;
    set->options.flags = concatenated(STRINGS("-I", include), set->options.flags);
    set->options.packages = (strings){0};
    return true;
}

/* By a path, a flag or a variable. */
static bool header_is_placed(const struct unresolved *set, strings packages)
{
    strings directories = include_directories_in(set->options.flags);
    push_all(&directories, include_directories_in(set->options.build_flags));
    push_all(&directories, directories_in_variable("CPATH"));
    each (name, packages)
        if (find_in(directories_in_variable("PKG_CONFIG_PATH"), STRINGS(format("%s.pc", *name))))
            return true;
    return path_exists(set->options.files.items[0]) || set->options.database ||
           find_in(directories, STRINGS(set->options.files.items[0]));
}

static bool loads_it_from_elsewhere(const struct unresolved *set)
{
    wanted_list list = wanted_by(set);
    each (wanted, list)
        each (path, set->linked)
            if (equal(stem_of(*path), wanted->stem) && !is_in_conda(*path))
                return true;
    return false;
}

/* Conda's programs load its libraries, if only later by dlopen, so its headers come first for them.
 */
static void prefer_conda(struct unresolved *set, strings named_packages)
{
    strings names = named_packages.count ? named_packages : set->package_choices;
    if (loads_it_from_elsewhere(set) || (set->options.files.count && header_is_placed(set, names)))
        return;
    strings packages = {0};
    bool has_package = false;
    each (name, names) {
        if (named_packages.count || (!has_package && conda_package(*name)))
            push(&packages, conda_package(*name) ? conda_package(*name) : *name);
        has_package |= conda_package(*name) != NULL;
    }
    strings own =
        set->options.files.count ? conda_flags_for(set->options.files.items[0]) : (strings){0};
    if (set->options.files.count && !own.count && !has_package)
        return;
    if (packages.count || !set->needs_package)
        set->options.packages = packages;
    set->options.flags = concatenated(set->options.flags, own);
    set->options.library_directories =
        concatenated(set->options.library_directories, conda_directories("lib"));
}

struct abi follow_linked(struct unresolved *set)
{
    strings named_packages = set->options.packages;
    choose_package(set);
    if (set->in_conda)
        prefer_conda(set, named_packages);
    /* Shipped wrappers are reached through their own library only. */
    wanted_list list = set->options.mode == MODE_LINK || set->options.mode == MODE_PRELOAD
                           ? wanted_by(set)
                           : (wanted_list){0};
    strings names = {0}, files = {0}, sonames = {0};
    const char *mismatch = NULL;
    bool changed = false;
    each (wanted, list) {
        const char *library =
            described(*wanted, set->options.packages, set->options.library_directories);
        strings linked = linked_for(*wanted, library, set->linked);
        if (!linked.count || (library && !soname_of(library)) ||
            (linked.count == 1 && same_abi(linked.items[0], library))) {
            push(wanted->name ? &names : &files, wanted->name ? wanted->name : wanted->file);
        } else {
            changed = true;
            push_all(&files, linked);
            if (set->options.files.count &&
                (linked.count > 1 || !take_header_of(set, *wanted, linked.items[0])))
                mismatch = format("the command loads %s, but %s goes with %s",
                                  join(linked, " and "), set->options.files.items[0],
                                  library ? soname_of(library) : "no library that nvgen finds");
            library = linked.items[0];
        }
        const char *soname = soname_of(library);
        if (soname && *wanted->stem && set->options.files.count)
            push_all(&sonames, STRINGS(wanted->stem, soname));
    }
    if (changed) {
        set->options.library_names = names;
        set->options.library_files = files;
    }
    return (struct abi){mismatch, mismatch ? (strings){0} : sonames};
}
