#include "driver/survey.h"

#include "base/files.h"
#include "driver/libraries.h"
#include "elf/file.h"
#include "elf/loader.h"
#include "elf/names.h"
#include "elf/started.h"
#include "host/cache.h"
#include "host/compiler.h"
#include "host/home.h"
#include "host/libraries.h"
#include "host/process.h"

#include <fnmatch.h>

/* By the file's name. A range around a call of OpenMP's runtime would tell little. */
static bool is_runtime(const char *path)
{
    static const char *const names[] = {
        /* The C library and its loader. */
        "ld-*", "ld64", "libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil",
        "libanl", "libresolv", "libnss_*", "libc_malloc_debug", "libimf", "libsvml", "libintlc",
        "libirng",
        /* The compilers'. */
        "libgcc_s", "libatomic", "libitm", "libstdc++", "libc++", "libc++abi", "libunwind*",
        "libgfortran", "libgfortran-*", "libquadmath", "libquadmath-*", "libflang*", "libifcore*",
        "libifport", "libnvf", "libnvc", "libnvcpumath", "libgomp", "libgomp-*", "libomp",
        "libiomp5", "libnvomp",
        /* What lies under MPI, and under its launcher. */
        "libopen-pal", "libopen-rte", "libprrte", "libpmi*", "libmca_common_*",
        /* Tools. */
        "lib[almt]san", "libubsan", "libhwasan", "libclang_rt.*", "libnvToolsExt",
        "libnvtx3interop", "libToolsInjection*", "libcupti", "libroctx*", "libnvgen", "*.nvgen"};
    const char *name = base_name(path), *suffix = strstr(name, ".so");
    name = suffix ? copy_bytes(name, (size_t)(suffix - name)) : name;
    for (size_t i = 0; i < COUNT(names); i++)
        if (fnmatch(names[i], name, 0) == 0)
            return true;
    return false;
}

bool is_whole(const struct survey *survey, const char *path)
{
    return survey->request.whole.count && contains(survey->request.whole, library_name_of(path));
}

static bool replaces_malloc(const char *path)
{
    struct elf_file *file = open_elf(path);
    bool found = false;
    each_symbol (symbol, &file->dynamic_symbols)
        found |= symbol.section != SHN_UNDEF && equal(symbol.name, "malloc");
    close_elf(file);
    return found;
}

enum exclusion exclusion_of(const char *library)
{
    if (is_runtime(library) || is_under(absolute_path(library), home_path("lib/nvgen")))
        return EXCLUDED_AS_RUNTIME;
    return replaces_malloc(library) ? EXCLUDED_AS_ALLOCATOR : NOT_EXCLUDED;
}

static void add_process(struct survey *survey, const char *user, const char *library_path)
{
    strings files = STRINGS(is_shared_library(user) ? absolute_path(user) : real_path(user));
    strings libraries = libraries_of(user, library_path);
    each (path, libraries)
        push(&files, absolute_path(*path));
    push(&survey->processes, files);
    push_all(&survey->files, files);
}

static void add_program(struct survey *survey, const char *path, const char *library_path)
{
    const char *obstacle = preload_obstacle(path);
    if (obstacle)
        push(&survey->obstacles, format("'%s' %s", printable(path), obstacle));
    else
        add_process(survey, path, library_path);
}

/* With --used-by: a program that the command does not show, or a plugin. */
static void add_user(struct survey *survey, const char *name)
{
    const char *path = path_exists(name) || strchr(name, '/') ? name : find_program(name);
    if (!path || !is_file(path)) {
        error("--used-by cannot find the program '%s'", name);
        return;
    }
    strings programs =
        is_shared_library(path) ? (strings){0} : started_by(STRINGS(absolute_path(path))).programs;
    each (program, programs)
        add_program(survey, *program, NULL);
    if (is_shared_library(path))
        add_process(survey, path, NULL);
    else if (!programs.count)
        add_program(survey, path, NULL);
}

/* One that the command loads anyway is the one that is meant. */
static const char *find_later(const struct survey *survey, const char *name)
{
    each (path, survey->files)
        if (starts_with(base_name(*path), format("lib%s.so", name)))
            return *path;
    return require_library(name, survey->request.library_directories, true);
}

static void add_later(struct survey *survey, const char *path)
{
    struct symbol_table table = {0};
    unsigned earlier_errors = error_count();
    if (!path)
        return;
    read_symbols(&table, path, survey->request.library_directories); /* through a linker script */
    if (error_count() > earlier_errors)
        return;
    each (file, table.files)
        if (is_shared_library(*file)) {
            push(&survey->later, absolute_path(*file));
            push(&survey->request.whole, library_name_of(*file));
            add_process(survey, *file, NULL);
            return;
        }
    error(
        "'%s' is no shared library, so nothing loads it later; for an archive there is --mode link",
        path);
}

/* The rules that name no header go to all libraries. False if the options name one of their own. */
static bool take_common(struct survey *survey, const struct job_options *given)
{
    if (given->files.count ||
        (given->all && (given->library_names.count || given->library_files.count)))
        return false;
    struct auto_request *request = &survey->request;
    bool has_own = false;
    each (name, given->rules_names) {
        struct rules *rules = read_named_rules(*name);
        buffer text = {0};
        if (!rules || rules->file.header || rules->file.library) {
            has_own = true;
            continue;
        }
        read_file(rules->path, &text);
        push(&survey->rules, rules);
        push(&request->rules_paths, located(rules->path));
        push(&request->rules_texts, text_of(text));
    }
    push_all(&request->flags, portable_flags(given->flags, &request->working_directory));
    push_all(&request->library_directories, all_located(given->library_directories));
    return !has_own;
}

struct survey *survey_command(option_sets libraries, strings command)
{
    unsigned earlier_errors = error_count();
    strings users = libraries.count ? libraries.items[0].users : (strings){0};
    struct survey *survey = NEW(struct survey);
    survey->request =
        (struct auto_request){.will_run = command.count,
                              .in_conda = runs_in_conda(command) || runs_in_conda(users),
                              .nvgen = stamp_of_nvgen()};
    strings names = {0}, files = {0};
    each (given, libraries)
        if (take_common(survey, given)) {
            push_all(&names, given->library_names);
            push_all(&files, given->library_files);
        } else {
            push(&survey->own, *given);
        }

    struct started started = started_by(command);
    each (program, started.programs)
        add_program(survey, *program, started.library_path);
    each (user, users)
        add_user(survey, *user);
    each (name, names)
        add_later(survey, find_later(survey, *name));
    each (file, files)
        add_later(survey, path_exists(*file) || strchr(*file, '/')
                              ? *file
                              : find_later(survey, format(":%s", *file)));
    return error_count() > earlier_errors ? NULL : survey;
}
