#include "driver/wrappers.h"

#include "driver/facts.h"
#include "driver/job.h"
#include "driver/libraries.h"
#include "driver/resolve.h"
#include "host/cache.h"
#include "host/compiler.h"
#include "host/lock.h"

extern const struct shape *const shape_of_wrappers_record;

static struct wrappers describe(const struct job *job)
{
    struct wrappers wrappers = {.name = job->plan->name,
                                .mismatch = job->resolved->request.abi.mismatch,
                                .missed = job->plan->missed,
                                .yielded = job->yielded,
                                .uses_cuda = job->uses_cuda};
    each (site, job->plan->sites) {
        if (!site->reason)
            push(&wrappers.labels, as_utf8(site->label));
        each (symbol, site->function->symbols)
            if (site->settings.kind == KIND_SKIP || !site->reason)
                push(site->reason ? &wrappers.skipped : &wrappers.wrapped, symbol->name);
    }
    return wrappers;
}

static struct wrappers_record *build(requests wanted, const char *cache)
{
    jobs list = {0};
    struct dependencies seen = {0};
    if (!prepare_jobs(wanted, &list) || !have_wrappers(list) || !write_jobs(list, cache, &seen))
        return NULL;
    struct wrappers_record *record = NEW(struct wrappers_record);
    each (job, list)
        push(&record->libraries, describe(job));
    add_dependencies_of_parses(&seen);
    store_record(cache, shape_of_wrappers_record, record, seen);
    return record;
}

/* Of all the runs that lack the record, one builds it. */
const wrappers_list *find_or_build_wrappers(option_sets given, strings command)
{
    requests wanted = {0};
    if (!given.count)
        return NEW(wrappers_list);
    if (!resolve_options(given, command, &wanted))
        return NULL;
    const char *cache = cache_directory(key_of_requests(wanted));
    struct wrappers_record *record = recall_record(cache);
    if (!record && require_cache(cache)) {
        lock_cache(cache);
        record = recall_record(cache);
        record = record ? record : build(wanted, cache);
        release_lock();
    }
    if (!record)
        return NULL;
    each (library, record->libraries)
        library->directory = cache;
    return &record->libraries;
}

static bool builds_alone(struct job_options set, const char *rules_name, strings command)
{
    set.rules_names = STRINGS(rules_name);
    hold_diagnostics();
    bool is_built = find_or_build_wrappers((option_sets){&set, 1, 1}, command);
    end_hold();
    return is_built;
}

static const char *note_on_dropped(const char *name)
{
    return format("the library of '%s' goes by its symbols, since %s", printable(name),
                  has_compiler()
                      ? format("those rules cannot be used; 'nvgen build --rules %s' says why",
                               printable(name))
                      : "there is no C compiler");
}

/* Each rules file is tried alone, so that one missing header costs no other library its own. One
 * that stood alone already has had its try. False if no library is left. */
static bool keep_usable_rules(struct job_options *set, bool is_only_set, strings command,
                              strings *notes)
{
    strings usable = {0};
    bool has_library = false, was_alone = is_only_set && set->rules_names.count == 1;
    each (name, set->rules_names) {
        const struct rules *rules = read_named_rules(*name);
        bool is_library = rules && (rules->file.header || rules->file.library);
        if (!is_library || (!was_alone && builds_alone(*set, *name, command))) {
            push(&usable, *name);
            has_library |= is_library;
        } else if (!rules->is_shipped) {
            push(notes, note_on_dropped(*name));
        }
    }
    set->rules_names = usable;
    return has_library;
}

const wrappers_list *find_or_build_usable(option_sets given, strings command, strings *notes)
{
    hold_diagnostics();
    const wrappers_list *whole = find_or_build_wrappers(given, command);
    diagnostics messages = end_hold();
    option_sets usable = {0};
    bool has_dropped = false;
    for (size_t i = 0; !whole && i < given.count; i++) {
        struct job_options set = given.items[i];
        bool is_kept = set.files.count || !set.rules_names.count ||
                       keep_usable_rules(&set, given.count == 1, command, notes);
        if (is_kept)
            push(&usable, set);
        has_dropped |= !is_kept || set.rules_names.count < given.items[i].rules_names.count;
    }
    if (has_dropped)
        return find_or_build_wrappers(usable, command);
    report_diagnostics(messages);
    return whole;
}
