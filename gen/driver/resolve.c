/* Options leave much open: a rules file may name the header, pkg-config gives flags, -lNAME is
 * searched for, and a command may load another version of the library than the one that is found.
 * All of that is settled here, at every run, and only the answers go into the request. So the hash
 * of a request changes with whatever changes an answer, and the cache needs no account of how the
 * answers were found. */
#include "driver/resolve.h"

#include "base/files.h"
#include "base/shape.h"
#include "driver/abi.h"
#include "driver/libraries.h"
#include "driver/outside.h"
#include "elf/started.h"
#include "host/compiler.h"
#include "host/libraries.h"

extern const struct shape *const shape_of_request;

static strings find_libraries(const struct job_options *options)
{
    strings paths = {0};
    each (name, options->library_names) {
        const char *path =
            require_library(*name, options->library_directories, !options->files.count);
        if (path)
            push(&paths, path);
    }
    each (file, options->library_files) {
        const char *found = path_exists(*file) || strchr(*file, '/')
                                ? NULL
                                : find_library(format(":%s", *file), options->library_directories);
        push(&paths, found ? found : *file);
    }
    return paths;
}

static strings find_directories(const char *option, strings given)
{
    strings directories = {0};
    each (directory, given)
        if (is_directory(*directory))
            push(&directories, real_path(*directory));
        else
            error("%s '%s' is not a directory", option, *directory);
    return directories;
}

static strings find_root_files(const struct job_options *options)
{
    strings files = {0};
    each (file, options->root_files)
        if (is_file(*file))
            push(&files, real_path(*file));
        else
            error("--root-file '%s' is not a file", *file);
    return files;
}

static bool is_possible(const struct job_options *options)
{
    if (!options->files.count && options->mode == MODE_OVERLAY)
        return failure("an overlay puts guards into sources, and a library has only symbols; name "
                       "its headers, or use --mode preload");
    if (!options->files.count && options->database)
        return failure("-p gives the flags for a header; name one, or leave -p out");
    return true;
}

/* Other output spells paths as the user did, and so serves one working directory. */
static void make_portable(struct request *request)
{
    request->output = request->working_directory = NULL;
    request->flags = portable_flags(request->flags, &request->working_directory);
    request->files = all_located(request->files);
    request->libraries = all_located(request->libraries);
    request->users = all_located(request->users);
    request->inputs = all_located(request->inputs);
    request->library_directories = all_located(request->library_directories);
    request->given_roots = request->roots;
}

const struct resolved *resolve_library(struct unresolved library)
{
    const struct job_options *options = &library.options;
    unsigned earlier_errors = error_count();
    if (!is_possible(options))
        return NULL;
    strings inputs = {0};
    struct abi abi = follow_linked(&library);
    struct database_flags database = take_outside_flags(&library.options, &inputs);
    each (rules, library.rules)
        push(&inputs, (*rules)->path);
    struct request request = {.mode = options->mode,
                              .language = options->language,
                              .all = options->all,
                              .standalone = options->standalone,
                              .compile = options->compile,
                              .reports_errors = options->reports_errors,
                              .only_labels = options->only_labels,
                              .is_found = library.is_found,
                              .is_indirect = library.is_indirect,
                              .name = options->name,
                              .domain = options->domain,
                              .prefix = options->prefix,
                              .working_directory = absolute_path("."),
                              .output = options->output ? options->output : "nvgen.out",
                              .runtime = options->runtime ? absolute_path(options->runtime) : NULL,
                              .depfile_target = options->depfile_target,
                              .known_copies = options->known_copies,
                              .files = options->files,
                              .openers = options->openers,
                              .roots = find_directories("--root", options->roots),
                              .other_parts = find_directories("--other-part", options->other_parts),
                              .root_files = find_root_files(options),
                              .given_roots = options->roots,
                              .base_directories = options->base_directories,
                              .libraries = find_libraries(options),
                              .users = options->users,
                              .library_directories = options->library_directories,
                              .flags = options->flags,
                              .database = database,
                              .configurations = options->configurations,
                              .drafts = options->drafts,
                              .abi = abi,
                              .inputs = inputs};
    if (library.is_for_run)
        make_portable(&request);
    struct resolved *resolved = NEW(struct resolved);
    *resolved = (struct resolved){request, library.rules, library.file_settings, library.imports,
                                  library.origin};
    return error_count() > earlier_errors ? NULL : resolved;
}

static bool names_library_file(unresolved_list libraries)
{
    each (library, libraries)
        if (library->options.library_names.count || library->options.library_files.count ||
            library->options.packages.count || library->package_choices.count)
            return true;
    return false;
}

bool resolve_options(option_sets given, strings command, requests *list)
{
    unresolved_list libraries = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!split_libraries(&(struct unresolved){given.items[i], .origin = i}, &libraries))
            return false;
    share_rules(libraries);
    bool in_conda = runs_in_conda(command);
    strings linked = names_library_file(libraries) ? libraries_loaded_by(command) : (strings){0};
    each (library, libraries) {
        library->is_for_run = command.count;
        library->in_conda = in_conda || runs_in_conda(library->options.users);
        library->linked = linked;
        if (!push(list, resolve_library(*library)))
            return false;
    }
    return true;
}

uint64_t key_of_requests(requests list)
{
    uint64_t key = 0;
    each (resolved, list)
        key = hash_value(key, shape_of_request, &(*resolved)->request);
    return key;
}
