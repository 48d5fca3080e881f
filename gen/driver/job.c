#include "driver/job.h"

#include "base/files.h"
#include "driver/exports.h"
#include "driver/flags.h"
#include "driver/imports.h"
#include "driver/overlaps.h"
#include "driver/sources.h"
#include "emit/stage.h"
#include "host/home.h"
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
    if (!read_file(path, &text)) {
        error("cannot read '%s': %s", path, why_unread());
        return NULL;
    }
    push(inputs, path);
    strings *originals = NEW(strings);
    *originals = split_lines(text_of(text));
    return originals;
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

static struct plan_request *plan_request_for(const struct resolved *resolved, strings *inputs)
{
    const struct request *request = &resolved->request;
    const struct map *only =
        request->is_indirect && !request->files.count ? &resolved->imports->used : NULL;
    struct plan_request *result = NEW(struct plan_request);
    *result = (struct plan_request){
        .mode = request->mode,
        .name = request->name,
        .domain = request->domain,
        .prefix = request->prefix,
        .all = request->all,
        .standalone = request->standalone,
        .only_labels = request->only_labels,
        .other_abi = request->abi.mismatch,
        .sonames = request->abi.sonames,
        .roots = request->roots,
        .given_roots = request->given_roots,
        .other_parts = request->other_parts,
        .directory = request->output,
        .rules = resolved->rules,
        .file_settings = resolved->file_settings,
        .library = read_tables(request->libraries, request->library_directories, only, inputs),
        .users = resolved->imports
                     ? resolved->imports
                     : read_tables(request->users, request->library_directories, NULL, inputs)};
    return result;
}

static struct parse_request parse_request_for(const struct request *request,
                                              const struct symbol_table *library)
{
    return (struct parse_request){.language = request->language,
                                  .files = request->files,
                                  .includes = spell_includes(request->files),
                                  .flags = request->flags,
                                  .roots = request->roots,
                                  .bodies = request->mode == MODE_OVERLAY,
                                  .labels = request->only_labels,
                                  .openers = request->openers,
                                  .drafts = request->drafts,
                                  .root_files = request->root_files,
                                  .defined = library ? &library->defined : NULL};
}

static const struct unit *parse_files(const struct request *request, struct parse_request *sources)
{
    if (!load_parser())
        return NULL;
    if (sources->bodies)
        keep_facts();
    struct variations variations = {request->configurations, request->database};
    return read_sources(sources, &variations, request->reports_errors);
}

static void describe_output(struct job *job, const struct parse_request *sources)
{
    const struct request *request = &job->resolved->request;
    const struct unit *unit = job->plan->unit;
    struct output_request *output = &job->output;
    output->runtime = request->runtime ? request->runtime : home_path("lib");
    output->depfile_target = request->depfile_target;
    output->base_directories = request->base_directories;
    output->compile = request->compile;
    output->module_lines_of = module_lines_of;
    output->includes = sources->includes;
    output->flags =
        concatenated(flags_for(unit->language, request->database.shared), sources->flags);
    output->known_copies = read_known_copies(request->known_copies, &output->inputs);
    if (sources->bodies)
        output->standard =
            standard_for_users(unit, concatenated(request->database.shared, request->flags));
    /* Only with expressions do C++ wrappers include the headers. */
    else if (unit->language != LANGUAGE_C && !standard_in(sources->flags) &&
             plan_has_expressions(job->plan))
        push(&output->flags,
             standard_in(unit->flags) ? standard_in(unit->flags) : DEFAULT_STANDARD);
    if (!is_file(path_from(output->runtime, RUNTIME_FILE)))
        error("there is no " RUNTIME_FILE " in '%s'; 'make runtime' builds one", output->runtime);
}

bool plan_job(const struct resolved *resolved, struct job *job)
{
    unsigned earlier_errors = error_count();
    const struct request *request = &resolved->request;
    *job =
        (struct job){resolved, .is_found = request->is_found, .has_header = request->files.count};
    strings *inputs = &job->output.inputs;
    push_all(inputs, request->inputs);
    push_all(inputs, STRINGS(own_program(), home_path(PARSER_FILE)));
    struct plan_request *wanted = plan_request_for(resolved, inputs);
    struct parse_request sources = parse_request_for(request, wanted->library);
    if (error_count() > earlier_errors)
        return false;
    check_reach(wanted, request->flags);
    if (request->mode == MODE_LINK && !request->only_labels)
        wanted->takers = find_takers(wanted->library, wanted->users);

    const struct unit *unit = job->has_header ? parse_files(request, &sources)
                                              : unit_from_exports(wanted, request->compile);
    if (!unit)
        return false;
    each (source, unit->sources)
        push(inputs, (*source)->path);
    job->plan = make_plan(unit, wanted);
    if (request->only_labels)
        return true;
    probes expressions = prepare_expressions(job->plan);
    probe_sources(unit, sources, expressions);
    check_expressions(job->plan, expressions);
    job->uses_cuda = includes_cuda(unit);
    describe_output(job, &sources);
    return true;
}

static const struct candidates *candidates_in(jobs list)
{
    struct candidates *candidates = NEW(struct candidates);
    each (job, list)
        add_candidates(job->plan, candidates);
    return candidates;
}

void reconcile_jobs(jobs list)
{
    struct map names = {0}, warned = {0};
    each (job, list)
        if (!map_add(&names, job->plan->name) && !job->is_found)
            error("two of the libraries are called '%s'; give one another --name or 'file name='",
                  job->plan->name);
    if (list.count && list.items[0].resolved->request.only_labels)
        return;
    settle_overlaps(list);
    each (job, list)
        each (rules, job->resolved->rules)
            if (map_add(&warned, (*rules)->path) && has_idle_rules(*rules))
                warn_of_idle_rules(*rules, candidates_in(list));
}

bool plan_jobs(requests wanted, jobs *list)
{
    each (resolved, wanted) {
        struct job job;
        if (!plan_job(*resolved, &job))
            return false;
        push(list, job);
    }
    reconcile_jobs(*list);
    remove_old_facts();
    return true;
}

bool prepare_jobs(requests wanted, jobs *list)
{
    unsigned earlier_errors = error_count();
    return plan_jobs(wanted, list) && error_count() == earlier_errors;
}

bool have_wrappers(jobs list)
{
    unsigned earlier_errors = error_count();
    each (job, list)
        if (!job->plan->wrapped && !job->plan->phases && !job->yielded)
            explain_empty_plan(job->plan);
    return error_count() == earlier_errors;
}

bool write_jobs(jobs list, const char *directory, struct dependencies *seen)
{
    bool is_open = false;
    each (job, list) {
        if (!is_open && !stage_open(directory))
            return false;
        job->output.directory = directory;
        stage_output(job->plan, &job->output);
        push_all(&seen->files, concatenated(job->output.inputs, job->output.directories));
        /* An overlay reads in the output what the others have copied there. */
        is_open = job->plan->request->mode != MODE_OVERLAY && job + 1 < list.items + list.count &&
                  !stage_has_failed();
        if (!is_open && !stage_close(seen->files, &seen->outputs))
            return false;
    }
    return true;
}
