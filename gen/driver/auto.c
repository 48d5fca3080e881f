#include "driver/auto.h"

#include "base/files.h"
#include "driver/bindings.h"
#include "driver/libraries.h"
#include "driver/resolve.h"
#include "elf/loader.h"
#include "elf/names.h"
#include "elf/references.h"
#include "host/compiler.h"
#include "host/conda.h"

/* A library that something calls into. */
struct provider {
    const char *path, *name;
    bool is_whole, serves_user;
    struct symbol_table imports; /* unless it is whole, what its callers use */
    struct map called;           /* a set: those of them that are not only pointed to */
    struct map bindings; /* a set: the symbols whose calls get their range in another library */
};

typedef LIST(struct provider *) providers;

struct planning {
    const struct survey *survey;
    bool with_shipped_rules;
    struct found found;
    jobs list;
    providers of_jobs;
};

static struct provider *new_provider(const char *path)
{
    struct provider *provider = NEW(struct provider);
    provider->path = path;
    provider->name = library_name_of(path);
    return provider;
}

/* A virtual call names no symbol. Those into the program's own libraries are worth their ranges. */
static struct unresolved library_for(const struct survey *survey, const struct provider *provider)
{
    const struct auto_request *request = &survey->request;
    return (struct unresolved){.options = {.mode = MODE_PRELOAD,
                                           .flags = request->flags,
                                           .library_directories = request->library_directories},
                               .is_for_run = request->will_run,
                               .in_conda = request->in_conda,
                               .is_found = true,
                               .is_indirect = !provider->is_whole && !provider->serves_user,
                               .imports = provider->is_whole ? NULL : &provider->imports};
}

/* The user has not chosen these libraries, and can do nothing about their oddities. So only errors
 * are told, and what is said about the user's own rules. */
static void report_what_matters(const struct survey *survey, diagnostics messages)
{
    each (message, messages) {
        bool matters = message->severity == ERROR;
        each (rules, survey->rules)
            matters |= message->place.file && equal(message->place.file, (*rules)->path);
        if (matters)
            report_diagnostics((diagnostics){message, 1, 1});
    }
}

/* Adds the library's job, unless it has an error. */
static bool add_job(struct planning *planning, struct unresolved library, struct provider *provider)
{
    unsigned earlier_errors = error_count();
    each (own, planning->survey->rules)
        push(&library.rules, *own);
    struct job job;
    const struct resolved *resolved = resolve_library(library);
    if (!resolved || !plan_job(resolved, &job) || error_count() > earlier_errors)
        return false;
    push(&planning->list, job);
    push(&planning->of_jobs, provider);
    return true;
}

/* A package may tell another name: Debian's hdf5-serial has libhdf5_serial. */
static bool is_about(const struct rules *rules, const char *library)
{
    char *packages = copy(rules->file.package ? rules->file.package : "");
    for (char *dash = packages; (dash = strchr(dash, '-'));)
        *dash = '_';
    return rules->file.header &&
           contains(split(format("%s,%s", rules->file.library ? rules->file.library : "", packages),
                          ","),
                    library);
}

strings shipped_rules_for(const char *path)
{
    static strings names;
    static LIST(const struct rules *) files;
    if (!names.count) {
        names = shipped_rules();
        each (name, names)
            push(&files, read_named_rules(*name));
    }
    strings found = {0};
    const char *library = library_name_of(path);
    for (size_t i = 0; i < names.count; i++)
        if (files.items[i] && is_about(files.items[i], library))
            push(&found, names.items[i]);
    return found;
}

/* A table is used without resolving anything, so it needs watches where a package or a library may
 * appear. The link libNAME.so comes with the header's package. */
static void watch_installation(struct dependencies *seen, const struct unresolved *library,
                               const struct provider *provider)
{
    strings variables =
        STRINGS("LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR");
    each (name, variables)
        push_all(&seen->directories, directories_in_variable(*name));
    push_all(&seen->directories,
             concatenated(conda_package_directories(), conda_directories("lib")));
    push_all(&seen->directories, library->options.library_directories);
    push(&seen->directories, directory_of(provider->path));
    push(&seen->names, format("lib%s.so", provider->name));
    each (name, library->package_choices)
        push(&seen->names, format("%s.pc", *name));
}

/* Plans a library by some shipped rules, if their header can be read. */
static bool add_by_rules(struct planning *planning, struct provider *provider, const char *name)
{
    struct found *found = &planning->found;
    struct unresolved given = library_for(planning->survey, provider);
    given.options.compile = given.is_for_run;
    given.options.rules_names = STRINGS(name);
    given.linked = STRINGS(provider->path);
    if (given.options.compile && !has_compiler()) {
        push(&found->notes, "there is no C compiler, so the libraries that nvgen has rules for get "
                            "ranges without arguments; install one, or name it in CC");
        return false;
    }
    unresolved_list split = {0};
    hold_diagnostics();
    bool is_planned = split_libraries(&given, &split) && planning->with_shipped_rules &&
                      add_job(planning, split.items[0], provider);
    diagnostics messages = end_hold();
    each (library, split)
        watch_installation(&found->seen, library, provider);
    if (is_planned)
        report_diagnostics(messages);
    else
        push(&found->notes,
             format("%s gets ranges without arguments, since its shipped rules cannot be used; "
                    "'nvgen build --rules %s' says why",
                    printable(provider->name), name));
    return is_planned;
}

/* The one of the user's own libraries that this file is: it defines most of what that wraps. */
static const char *named_as(const struct survey *survey, const char *path)
{
    struct symbol_table table = {0};
    if (survey->request.named.count)
        read_symbols(&table, path, (strings){0});
    each (library, survey->request.named) {
        size_t defined = 0;
        each (symbol, library->wrapped)
            defined += map_get(&table.defined, *symbol) != NULL;
        if (2 * defined > library->wrapped.count)
            return library->name;
    }
    return NULL;
}

/* What a header has left goes by its symbols, under the header's NAME. */
static bool add_provider(struct planning *planning, struct provider *provider)
{
    struct unresolved library = library_for(planning->survey, provider);
    struct job_options *options = &library.options;
    options->name = named_as(planning->survey, provider->path);
    strings shipped = options->name ? (strings){0} : shipped_rules_for(provider->path);
    each (name, shipped) {
        const struct rules *rules = read_named_rules(*name);
        push(&planning->found.seen.files, rules->path);
        library.file_settings.pointers = rules->file.pointers; /* which needs no compiler */
        if (add_by_rules(planning, provider, *name) && !options->name) {
            options->name = rules->file.name;
            options->prefix = rules->file.prefix;
        }
    }
    options->prefix = options->prefix ? options->prefix : provider->name;
    if (!is_whole(planning->survey, provider->path))
        provider->bindings = find_mpi_bindings(provider->path);
    options->all = true;
    options->library_files = STRINGS(provider->path);
    return add_job(planning, library, provider);
}

static bool has_any(const struct map *symbols, const struct function *function)
{
    each (symbol, function->symbols)
        if (map_get(symbols, symbol->name))
            return true;
    return false;
}

static void note_obstacles(struct site *site, const struct provider *provider,
                           const struct map *skipped)
{
    if (has_any(skipped, site->function)) {
        site->reason = because(REASON_SKIP_ANNOTATED);
        site->settings.kind = KIND_SKIP;
    } else if (has_any(&provider->bindings, site->function)) {
        site->reason = because(REASON_MPI_BINDING);
    } else if (!provider->is_whole && !site->function->is_virtual &&
               site->settings.pointers != ANSWER_YES &&
               !has_any(&provider->called, site->function)) {
        site->reason = because(REASON_CALLED_BY_POINTER);
        site->missed = true;
    }
    if (site->reason)
        site->expressions = NULL;
}

/* Leaves a plan the sites that are wrapped, and those that were wanted and that no header's plan
 * has decided on. `decided` gets the symbols of this one's. */
static void narrow(struct job *job, const struct provider *provider, const struct map *skipped,
                   struct map *decided)
{
    struct plan *plan = job->plan;
    size_t kept = 0;
    plan->wrapped = plan->missed = 0;
    each (site, plan->sites) {
        if (!job->has_header && has_any(decided, site->function))
            continue;
        if (!site->reason)
            note_obstacles(site, provider, skipped);
        if (site->reason && !provider->is_whole &&
            !has_any(&provider->imports.used, site->function))
            continue;
        if (job->has_header && (!site->reason || site->settings.kind == KIND_SKIP)) {
            each (symbol, site->function->symbols)
                map_add(decided, symbol->name);
            each (entry, site->entries)
                map_add(decided, entry->symbol.name);
        }
        plan->wrapped += !site->reason;
        plan->missed += site->missed;
        plan->sites.items[kept++] = *site;
    }
    plan->sites.count = kept;
}

static bool plan_providers(struct planning *planning, providers list)
{
    const struct survey *survey = planning->survey;
    bool is_planned = true;
    hold_diagnostics();
    each (provider, list)
        is_planned &= add_provider(planning, *provider);
    reconcile_jobs(planning->list);
    report_what_matters(survey, end_hold());

    struct map skipped = {0}, decided = {0};
    each (library, survey->request.named)
        each (symbol, library->skipped)
            map_add(&skipped, *symbol);
    for (size_t i = 0; i < planning->list.count; i++) {
        struct job *job = &planning->list.items[i];
        narrow(job, planning->of_jobs.items[i], &skipped, &decided);
        if (!job->has_header)
            decided = (struct map){0};
        if (job->plan->sites.count)
            push(&planning->found.list, *job);
    }
    return is_planned;
}

bool plan_library(const struct survey *survey, const char *path, bool with_shipped_rules,
                  struct found *found)
{
    struct planning planning = {survey, with_shipped_rules, .list = {0}};
    struct provider *provider = new_provider(path);
    provider->is_whole = true;
    bool is_planned = plan_providers(&planning, (providers){&provider, 1, 1});
    *found = planning.found;
    return is_planned;
}

const char *note_on_allocator(const char *path)
{
    return format("'%s' replaces malloc, and is left out; --library adds it", printable(path));
}

static struct provider *provider_at(providers *list, const char *path)
{
    each (provider, *list)
        if (equal(real_path((*provider)->path), real_path(path)))
            return *provider;
    return push(list, new_provider(path));
}

static void add_process(providers *list, struct planning *planning, strings files)
{
    loaded_objects objects = {0};
    each (path, files) {
        bool is_user = path == files.items;
        enum exclusion exclusion =
            (is_user && !is_shared_library(*path)) || is_whole(planning->survey, *path)
                ? NOT_EXCLUDED
                : exclusion_of(*path);
        push(&objects, {*path, .is_left_out = exclusion, .is_user = is_user});
        if (exclusion == EXCLUDED_AS_ALLOCATOR)
            push(&planning->found.notes, note_on_allocator(*path));
    }
    resolve_references(objects);
    each (object, objects) {
        struct provider *provider = object->provided.count ? provider_at(list, object->path) : NULL;
        each (import, object->provided) {
            provider->serves_user |= object->serves_user;
            map_add(&provider->imports.used, import->symbol);
            if (import->is_called)
                map_add(&provider->called, import->symbol);
        }
    }
}

bool plan_found(const struct survey *survey, struct found *found)
{
    struct planning planning = {survey, true, .list = {0}};
    providers list = {0}, ordered = {0};
    each (path, survey->later)
        provider_at(&list, *path)->is_whole = true;
    each (process, survey->processes)
        add_process(&list, &planning, *process);
    for (int directly = 1; directly >= 0; directly--)
        each (provider, list)
            if (((*provider)->serves_user || (*provider)->is_whole) == directly)
                push(&ordered, *provider);
    bool is_planned = plan_providers(&planning, ordered);
    *found = planning.found;
    return is_planned;
}

const char *summary_of_found(struct found found)
{
    enum { MOST_NAMED = 8 };
    strings names = {0};
    size_t functions = 0;
    each (job, found.list) {
        functions += job->plan->wrapped;
        if (job->plan->wrapped && (!names.count || index_of(names.items, job->plan->name) < 0))
            push(&names, job->plan->name);
    }
    return names.count ? format("%s of %s", counted(functions, "function"),
                                printable(join_first(names, MOST_NAMED)))
                       : NULL;
}
