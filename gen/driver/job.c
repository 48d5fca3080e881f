#include "driver/job.h"

#include "base/files.h"
#include "driver/abi.h"
#include "driver/exports.h"
#include "driver/flags.h"
#include "driver/imports.h"
#include "driver/libraries.h"
#include "driver/outside.h"
#include "driver/overlaps.h"
#include "driver/sources.h"
#include "emit/stage.h"
#include "emit/template.h"
#include "host/home.h"
#include "host/libraries.h"
#include "plan/expressions.h"
#include "plan/plan.h"

static struct symbol_table *read_tables(strings paths, strings directories, const struct map *only,
                                        strings *inputs)
{
    if (!paths.count)
        return NULL;
    struct symbol_table *table = NEW(struct symbol_table);
    table->only = only;
    each (path, paths)
        read_symbols(table, *path, directories);
    push_all(inputs, table->files);
    return table;
}

static strings find_libraries(const struct job_options *options)
{
    strings paths = {0};
    each (name, options->library_names) {
        const char *path = find_library(*name, options->library_directories);
        if (!path && !options->files.count)
            path = find_versioned_library(*name, options->library_directories);
        if (path)
            push(&paths, path);
        else
            error("cannot find the library -l%s; name its directory with -L, or its file with "
                  "--library",
                  *name);
    }
    each (file, options->library_files) {
        const char *found = path_exists(*file) || strchr(*file, '/')
                                ? NULL
                                : find_library(format(":%s", *file), options->library_directories);
        push(&paths, found ? found : *file);
    }
    return paths;
}

static strings find_roots(const struct job_options *options)
{
    strings roots = {0};
    each (root, options->roots)
        if (is_directory(*root))
            push(&roots, real_path(*root));
        else
            error("--root '%s' is not a directory", *root);
    return roots;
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

/* Where the files at hand show that the mode will miss more than usual. */
static void check_reach(const struct plan_request *request, strings flags)
{
    const struct symbol_table *library = request->library, *users = request->users;
    if (users && users->opaque_file)
        error("--used-by cannot read the LLVM bitcode in '%s'; build it without -flto",
              users->opaque_file);
    bool lto = (library && library->lto_file) || (users && users->lto_file);
    each (flag, flags)
        lto |= starts_with(*flag, "-flto");
    if (request->mode == MODE_LINK && lto && !(library && library->has_shared))
        warning("calls that -flto resolves pass the wrappers by; compile the library without it, "
                "or build it shared");
    if (request->mode == MODE_PRELOAD && library && !library->has_shared)
        warning("preloading does not reach a statically linked library; for that, use --mode link");
}

static bool includes_cuda(const struct unit *unit)
{
    each (source, unit->sources)
        if (equal(base_name((*source)->path), "driver_types.h") ||
            equal(base_name((*source)->path), "cuda.h"))
            return true;
    return unit->language == LANGUAGE_CUDA;
}

static const strings *read_known_copies(const char *path, strings *inputs)
{
    buffer text;
    if (!path)
        return NULL;
    if (!read_file(path, &text))
        fatal("cannot read '%s': %s", path, why_unread());
    push(inputs, path);
    strings *originals = NEW(strings);
    *originals = split_lines(text_of(text));
    return originals;
}

const char *output_directory(const struct job_options *options)
{
    return options->output ? options->output : "nvgen.out";
}

/* The user's -std, unless it would meet sources in the other language. nvcc knows no dialects. */
static const char *standard_for_users(const struct unit *unit, strings given)
{
    const char *standard = standard_in(flags_for(unit->language, given));
    if (!standard || (unit->language != LANGUAGE_C && unit->has_c) ||
        standard_in(flags_for(unit->language == LANGUAGE_C ? LANGUAGE_CXX : LANGUAGE_C, given)))
        return NULL;
    return unit->language == LANGUAGE_CUDA ? format("-std=c%s", strstr(standard, "++")) : standard;
}

static struct job prepare_job(const struct job_options *given)
{
    unsigned earlier_errors = error_count();
    struct job_options options = *given;
    struct job job = {.output.directory = output_directory(given)};
    strings *inputs = &job.output.inputs;
    if (!options.files.count && options.mode == MODE_OVERLAY)
        fatal("an overlay puts guards into sources, and a library has only symbols; name its "
              "headers, or use --mode preload");
    if (!options.files.count && options.database)
        fatal("-p gives the flags for a header; name one, or leave -p out");
    struct abi abi = follow_linked(&options);
    job.mismatch = abi.mismatch;
    struct database_flags database = take_outside_flags(&options, inputs);

    struct plan_request *request = NEW(struct plan_request);
    *request = (struct plan_request){
        .mode = options.mode,
        .name = options.name,
        .domain = options.domain,
        .prefix = options.prefix,
        .all = options.all,
        .standalone = options.standalone,
        .only_labels = options.only_labels,
        .other_abi = job.mismatch,
        .sonames = abi.sonames,
        .roots = find_roots(&options),
        .given_roots = options.roots,
        .directory = job.output.directory,
        .rules = options.rules,
        .file_settings = options.file_settings,
        .library = read_tables(
            find_libraries(&options), options.library_directories,
            options.is_indirect && !options.files.count ? &options.imports->used : NULL, inputs),
        .users = options.imports
                     ? options.imports
                     : read_tables(options.users, options.library_directories, NULL, inputs)};
    struct parse_request sources = {.language = options.language,
                                    .files = options.files,
                                    .includes = spell_includes(options.files),
                                    .flags = options.flags,
                                    .roots = request->roots,
                                    .bodies = options.mode == MODE_OVERLAY,
                                    .labels = options.only_labels,
                                    .openers = options.openers,
                                    .drafts = options.drafts,
                                    .root_files = find_root_files(&options),
                                    .defined =
                                        request->library ? &request->library->defined : NULL};
    struct variations variations = {options.configurations, database};
    if (error_count() > earlier_errors)
        exit_failed();
    check_reach(request, options.flags);
    if (options.mode == MODE_LINK && !options.only_labels)
        request->takers = find_takers(request->library, request->users);

    const struct unit *unit = options.files.count
                                  ? read_sources(&sources, &variations, options.reports_errors)
                                  : unit_from_exports(request, options.compile);
    each (source, unit->sources)
        push(inputs, (*source)->path);
    push_all(inputs, STRINGS(own_program(), home_path("lib/nvgen/parser.so")));
    each (rules, options.rules)
        push(inputs, (*rules)->path);
    struct plan *plan = make_plan(unit, request);
    job.plan = plan;
    if (options.only_labels)
        return job;
    probes expressions = prepare_expressions(plan);
    probe_sources(unit, sources, expressions);
    check_expressions(plan, expressions);
    job.uses_cuda = includes_cuda(unit);
    job.output.runtime = options.runtime ? absolute_path(options.runtime) : home_path("lib");
    job.output.depfile_target = options.depfile_target;
    job.output.compile = options.compile;
    job.output.module_lines_of = module_lines_of;
    job.output.includes = sources.includes;
    job.output.flags = concatenated(flags_for(unit->language, database.shared), sources.flags);
    job.output.known_copies = read_known_copies(options.known_copies, inputs);
    if (sources.bodies)
        job.output.standard =
            standard_for_users(unit, concatenated(database.shared, options.flags));
    /* Only with expressions do C++ wrappers include the headers. */
    else if (unit->language != LANGUAGE_C && !standard_in(sources.flags) &&
             plan_has_expressions(plan))
        push(&job.output.flags,
             standard_in(unit->flags) ? standard_in(unit->flags) : DEFAULT_STANDARD);
    if (!is_file(path_from(job.output.runtime, RUNTIME_FILE)))
        error("there is no " RUNTIME_FILE " in '%s'; 'make runtime' builds one",
              job.output.runtime);
    return job;
}

static const struct candidates *candidates_in(jobs list)
{
    struct candidates *candidates = NEW(struct candidates);
    each (job, list)
        add_candidates(job->plan, candidates);
    return candidates;
}

jobs plan_jobs(option_sets libraries)
{
    option_sets sets = {0};
    LIST(size_t) origins = {0};
    for (size_t i = 0; i < libraries.count; i++) {
        option_sets parts = libraries.items[i].is_found ? (option_sets){&libraries.items[i], 1, 1}
                                                        : split_libraries(&libraries.items[i]);
        each (part, parts) {
            push(&sets, *part);
            push(&origins, i);
        }
    }
    share_rules(sets);
    jobs list = {0};
    strings names = {0};
    struct map warned = {0};
    each (set, sets) {
        struct job job = prepare_job(set);
        job.origin = origins.items[set - sets.items];
        job.has_header = set->files.count;
        job.is_found = set->is_found;
        if (!set->is_found && contains(names, job.plan->name))
            error("two of the libraries are called '%s'; give one another --name or 'file name='",
                  job.plan->name);
        push(&names, job.plan->name);
        push(&list, job);
    }
    if (sets.count && !sets.items[0].only_labels)
        settle_overlaps(list);
    each (set, sets)
        each (rules, set->rules)
            if (map_add(&warned, (*rules)->path) && !set->only_labels && has_idle_rules(*rules))
                warn_of_idle_rules(*rules, candidates_in(list));
    return list;
}

jobs prepare_jobs(option_sets libraries)
{
    jobs list = plan_jobs(libraries);
    stop_on_errors();
    return list;
}

void require_wrappers(jobs list)
{
    each (job, list)
        if (!job->plan->wrapped && !job->plan->phases && !job->yielded)
            explain_empty_plan(job->plan);
    stop_on_errors();
}

struct written write_jobs(jobs list, const char *directory)
{
    struct written written = {0};
    require_wrappers(list);
    bool is_open = false;
    each (job, list) {
        if (!is_open)
            stage_open(directory);
        job->output.directory = directory;
        stage_output(job->plan, &job->output);
        push_all(&written.inputs, job->output.inputs);
        /* An overlay reads in the output what the others have copied there. */
        is_open = job->plan->request->mode != MODE_OVERLAY && job + 1 < list.items + list.count;
        if (!is_open)
            push_all(&written.outputs, stage_commit(written.inputs));
    }
    return written;
}
