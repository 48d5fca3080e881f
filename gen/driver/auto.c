#include "driver/auto.h"

#include "base/files.h"
#include "driver/inputs.h"
#include "driver/libraries.h"
#include "elf/loader.h"
#include "elf/names.h"
#include "elf/references.h"
#include "host/compiler.h"
#include "host/process.h"

/* A library that something calls into. */
struct provider {
    const char *path, *name;
    bool is_whole, serves_user;
    struct symbol_table imports; /* unless it is whole, what its callers use */
    struct map called;           /* a set: those of them that are not only pointed to */
};

typedef LIST(struct provider *) providers;

struct planning {
    const struct survey *survey;
    bool with_shipped_rules;
    struct found found;
    option_sets sets;
    providers of_sets;
};

static struct provider *new_provider(const char *path)
{
    struct provider *provider = NEW(struct provider);
    provider->path = path;
    provider->name = library_name_of(path);
    return provider;
}

/* A virtual call names no symbol. Those into the program's own libraries are worth their ranges. */
static void add_set(struct planning *planning, struct job_options set, struct provider *provider)
{
    set.is_found = true;
    set.imports = provider->is_whole ? NULL : &provider->imports;
    set.is_indirect = !provider->is_whole && !provider->serves_user;
    push(&planning->sets, set);
    push(&planning->of_sets, provider);
}

static struct job_options by_rules(const struct survey *survey, const char *name)
{
    struct job_options given = survey->common;
    given.rules_names = STRINGS(name);
    given.rules = (rules_files){0};
    return given;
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
        if (is_about(files.items[i], library))
            push(&found, names.items[i]);
    return found;
}

static const char *try_plan(void *set)
{
    prepare_jobs((option_sets){set, 1, 1});
    return "";
}

/* Plans a library by some shipped rules, if their header can be read. */
static bool add_by_rules(struct planning *planning, struct provider *provider, const char *name)
{
    const struct survey *survey = planning->survey;
    struct found *found = &planning->found;
    if (survey->common.compile && !has_compiler()) {
        push(&found->notes, "there is no C compiler, so the libraries that nvgen has rules for get "
                            "ranges without arguments; install one, or name it in CC");
        return false;
    }
    struct job_options given = by_rules(survey, name);
    struct job_options set = split_libraries(&given).items[0];
    each (own, survey->common.rules)
        push(&set.rules, *own);
    set.is_found = true;
    set.linked = STRINGS(provider->path);
    /* This link comes with the header's package. */
    push(&found->inputs, format("%s/lib%s.so", directory_of(provider->path), provider->name));
    if (planning->with_shipped_rules && attempt_apart(try_plan, &set).result) {
        add_set(planning, set, provider);
        return true;
    }
    push_all(&found->inputs, watched_for(&given, &(struct output_request){.flags = given.flags}));
    push(&found->notes,
         format("%s gets ranges without arguments, since its shipped rules cannot be used; "
                "'nvgen build --rules %s' says why",
                printable(provider->name), name));
    return false;
}

/* The one of the user's own libraries that this file is: it defines most of what that wraps. */
static const char *named_as(const struct survey *survey, const char *path)
{
    struct symbol_table table = {0};
    if (survey->named.count)
        read_symbols(&table, path, (strings){0});
    each (library, survey->named) {
        size_t defined = 0;
        each (symbol, library->wrapped)
            defined += map_get(&table.defined, *symbol) != NULL;
        if (2 * defined > library->wrapped.count)
            return library->name;
    }
    return NULL;
}

/* What a header has left goes by its symbols, under the header's NAME. */
static void add_provider(struct planning *planning, struct provider *provider)
{
    struct job_options set = planning->survey->common;
    set.name = named_as(planning->survey, provider->path);
    strings shipped = set.name ? (strings){0} : shipped_rules_for(provider->path);
    each (name, shipped) {
        const struct rules *rules = read_named_rules(*name);
        set.file_settings.pointers = rules->file.pointers; /* which needs no compiler */
        if (add_by_rules(planning, provider, *name) && !set.name) {
            set.name = rules->file.name;
            set.prefix = rules->file.prefix;
        }
    }
    set.prefix = set.prefix ? set.prefix : provider->name;
    set.all = true;
    set.compile = false;
    set.library_files = STRINGS(provider->path);
    add_set(planning, set, provider);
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

static void note_obstacles(struct site *site, const struct provider *provider,
                           const struct map *skipped)
{
    if (has_any(skipped, site->function)) {
        site->reason = because(REASON_SKIP_ANNOTATED);
        site->settings.kind = KIND_SKIP;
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

static void plan_sets(struct planning *planning)
{
    const struct survey *survey = planning->survey;
    struct map skipped = {0}, decided = {0};
    each (library, survey->named)
        each (symbol, library->skipped)
            map_add(&skipped, *symbol);
    watch_diagnostics(is_about_library);
    jobs list = prepare_jobs(planning->sets);
    watch_diagnostics(NULL);
    for (size_t i = 0; i < planning->of_sets.count;
         i++) { /* none was split, so each set has its job */
        struct job *job = &list.items[i];
        narrow(job, planning->of_sets.items[i], &skipped, &decided);
        if (!job->has_header)
            decided = (struct map){0};
        if (job->plan->sites.count)
            push(&planning->found.list, *job);
        each (name, planning->sets.items[i].rules_names) {
            struct job_options given = by_rules(survey, *name);
            push_all(&planning->found.inputs, job->output.inputs);
            push_all(&planning->found.inputs, watched_for(&given, &job->output));
        }
    }
}

struct found plan_library(const struct survey *survey, const char *path, bool with_shipped_rules)
{
    struct planning planning = {survey, with_shipped_rules, .sets = {0}};
    struct provider *provider = new_provider(path);
    provider->is_whole = true;
    add_provider(&planning, provider);
    plan_sets(&planning);
    return planning.found;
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

struct found plan_found(const struct survey *survey)
{
    struct planning planning = {survey, true, .sets = {0}};
    providers list = {0};
    each (path, survey->later)
        provider_at(&list, *path)->is_whole = true;
    each (process, survey->processes)
        add_process(&list, &planning, *process);
    for (int directly = 1; directly >= 0; directly--)
        each (provider, list)
            if (((*provider)->serves_user || (*provider)->is_whole) == directly)
                add_provider(&planning, *provider);
    each (rules, survey->common.rules)
        push(&users_rules, (*rules)->path);
    plan_sets(&planning);
    return planning.found;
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
