#include "driver/auto.h"

#include "base/files.h"
#include "driver/exports.h"
#include "driver/inputs.h"
#include "driver/libraries.h"
#include "emit/stage.h"
#include "toolchain/process.h"

/* A library that something calls into. */
struct provider {
    const char *path, *name;
    strings symbols;
    bool serves_user, is_whole;
};

struct search {
    LIST(struct provider *) providers;
    struct map by_path;
    struct map imported;  /* a set */
    struct map obstacles; /* from a symbol to a reason */
};

static struct provider *provider_at(struct search *search, const char *path)
{
    struct provider **provider = (struct provider **)map_slot(&search->by_path, real_path(path));
    if (!*provider) {
        *provider = push(&search->providers, NEW(struct provider));
        **provider = (struct provider){path, library_name_of(path), .is_whole = false};
    }
    return *provider;
}

static void add_imports(struct search *search, const struct loaded_object *object)
{
    struct provider *provider = provider_at(search, object->path);
    provider->serves_user |= object->serves_user;
    each (import, object->provided) {
        if (map_add(&search->imported, import->symbol))
            push(&provider->symbols, import->symbol);
        if (import->obstacle)
            *map_slot(&search->obstacles, import->symbol) = (void *)import->obstacle;
    }
}

/* A launcher gets the wrappers too, so its libraries have none unless the program calls them. */
static struct search find_providers(const struct survey *survey)
{
    struct search search = {0};
    struct map of_launchers = {0};
    each (path, survey->of_launchers)
        map_add(&of_launchers, real_path(*path));
    each (path, survey->later)
        provider_at(&search, *path)->is_whole = true;
    each (process, survey->processes)
        resolve_references(*process);
    for (int directly = 1; directly >= 0; directly--)
        each (process, survey->processes)
            each (object, *process)
                if (object->provided.count && object->serves_user == directly &&
                    (directly || !map_get(&of_launchers, real_path(object->path))))
                    add_imports(&search, object);
    each (symbol, survey->skipped)
        *map_slot(&search.obstacles, *symbol) = "skip: as annotated";
    return search;
}

static void add_used(struct job_options *set, const struct provider *provider)
{
    set->is_indirect &= !provider->serves_user && !provider->is_whole;
    if (provider->is_whole)
        set->imports = NULL;
    for (size_t i = 0; set->imports && i < provider->symbols.count; i++)
        map_add(&set->imports->used, provider->symbols.items[i]);
}

/* A virtual call names no symbol. Those into the program's own libraries are worth their wrappers.
 */
static struct job_options by_symbols(const struct survey *survey, const struct provider *provider)
{
    struct job_options set = survey->common;
    set.is_found = set.all = true;
    set.library_files = STRINGS(provider->path);
    set.imports = NEW(struct symbol_table);
    set.is_indirect = true;
    add_used(&set, provider);
    return set;
}

static struct job_options by_rules(const struct survey *survey, const char *name)
{
    struct job_options given = survey->common;
    given.rules_names = STRINGS(name);
    given.rules = (rules_files){0};
    return given;
}

/* A package may tell another name: Debian's hdf5-serial has libhdf5_serial. */
static bool is_about(const struct rules *rules, const struct provider *provider)
{
    char *packages = copy(rules->file.package ? rules->file.package : "");
    for (char *dash = packages; (dash = strchr(dash, '-'));)
        *dash = '_';
    return contains(
        split(format("%s,%s", rules->file.library ? rules->file.library : "", packages), ","),
        provider->name);
}

static const char *try_plan(void *set)
{
    prepare_jobs((option_sets){set, 1, 1});
    return "";
}

/* Adds the library of some shipped rules, if the command has it and its header can be read. */
static void add_by_rules(option_sets *sets, struct found *found, const struct survey *survey,
                         const struct search *search, const char *name)
{
    const struct rules *rules = read_named_rules(name);
    LIST(const struct provider *) providers = {0};
    each (provider, search->providers)
        if (rules->file.header && is_about(rules, *provider))
            push(&providers, *provider);
    if (!providers.count)
        return;
    struct job_options given = by_rules(survey, name);
    struct job_options set = split_libraries(&given).items[0];
    each (own, survey->common.rules)
        push(&set.rules, *own);
    set.is_found = set.is_indirect = true;
    set.imports = NEW(struct symbol_table);
    each (at, providers) {
        const char *path = (*at)->path;
        add_used(&set, *at);
        push(&set.linked, path);
        /* This link comes with the header's package. */
        push(&found->inputs, format("%s/lib%s.so", directory_of(path), (*at)->name));
    }
    struct attempt attempt = attempt_apart(try_plan, &set);
    if (attempt.result) {
        push(sets, set);
        return;
    }
    push_all(&found->inputs, watched_for(&given, &(struct output_request){.flags = given.flags}));
    push(&found->notes,
         format("%s gets ranges without arguments, since its shipped rules cannot be used; "
                "'nvgen list --rules %s' says why",
                printable(providers.items[0]->name), name));
}

static strings users_rules;

/* The user has not chosen these libraries, and can do nothing about their oddities. */
static bool is_about_library(enum severity severity, struct place place, const char *message)
{
    (void)message;
    return severity != ERROR && !(place.file && contains(users_rules, place.file));
}

static bool has_any(const struct map *symbols, const struct function *function)
{
    each (symbol, function->symbols)
        if (map_get(symbols, symbol->name))
            return true;
    return false;
}

/* Leaves a plan the sites that are wrapped, and those that were wanted and that no header's plan
 * has decided on. `decided` gets the symbols of this one's. */
static void narrow(struct job *job, const struct search *search, struct map *decided)
{
    struct plan *plan = job->plan;
    size_t kept = 0;
    plan->wrapped = plan->missed = 0;
    each (site, plan->sites) {
        if (!job->has_header && has_any(decided, site->function))
            continue;
        each (entry, site->entries) {
            const char *obstacle = map_get(&search->obstacles, entry->symbol.name);
            if (obstacle && !site->reason) {
                site->reason = obstacle;
                site->expressions = NULL;
                site->missed = !starts_with(obstacle, "skip");
            }
        }
        if (site->reason && !has_any(&search->imported, site->function))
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

struct found plan_found(const struct survey *survey, bool with_shipped_rules)
{
    struct found found = {0};
    struct search search = find_providers(survey);
    each (process, survey->processes)
        each (object, *process)
            if (object->is_allocator && !map_get(&search.by_path, real_path(object->path)))
                push(&found.notes,
                     format("'%s' replaces malloc, and is left out; --library adds it",
                            printable(object->path)));
    option_sets sets = {0};
    strings shipped = with_shipped_rules ? shipped_rules() : (strings){0};
    each (name, shipped)
        add_by_rules(&sets, &found, survey, &search, *name);
    each (provider, search.providers)
        if ((*provider)->symbols.count || (*provider)->is_whole)
            push(&sets, by_symbols(survey, *provider));

    each (rules, survey->common.rules)
        push(&users_rules, (*rules)->path);
    watch_diagnostics(is_about_library);
    jobs list = prepare_jobs(sets);
    watch_diagnostics(NULL);
    struct map decided = {0};
    push_all(&found.inputs, survey->files);
    push_all(&found.inputs, users_rules);
    each (job, list) {
        narrow(job, &search, &decided);
        push_all(&found.inputs, job->output.inputs);
    }
    each (set, sets) /* none was split, so each has its job */
        each (name, set->rules_names) {
            struct job_options given = by_rules(survey, *name);
            push_all(&found.inputs, watched_for(&given, &list.items[set - sets.items].output));
        }
    for (int is_indirect = 0; is_indirect < 2; is_indirect++)
        each (set, sets)
            if (set->is_indirect == is_indirect && list.items[set - sets.items].plan->sites.count)
                push(&found.list, list.items[set - sets.items]);
    return found;
}

struct written write_found(struct found found, const char *directory, strings *objects)
{
    static const char bundle_name[] = "auto";
    plans bundle = {0};
    struct output_request *request = NULL;
    stage_open(directory);
    each (job, found.list) {
        job->output.directory = directory;
        if (job->plan->wrapped && job->has_header) {
            stage_output(job->plan, &job->output);
            push(objects, shared_object_name(job->plan->name));
        } else if (job->plan->wrapped) {
            push(&bundle, job->plan);
            request = &job->output;
        }
    }
    if (request) {
        stage_bundle(bundle_name, bundle, request);
        push(objects, shared_object_name(bundle_name));
    }
    return (struct written){found.inputs, stage_commit(found.inputs)};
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
