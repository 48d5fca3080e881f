#include "driver/tables.h"

#include "base/files.h"
#include "base/parallel.h"
#include "driver/auto.h"
#include "driver/facts.h"
#include "elf/image.h"
#include "elf/loader.h"
#include "elf/names.h"
#include "elf/started.h"
#include "emit/table.h"
#include "host/cache.h"
#include "host/lock.h"
#include "host/process.h"
#include "loader/table_format.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern const struct shape *const shape_of_auto_request, *const shape_of_watches;

/* Beside a table that depends on more than its library: its compiled wrappers, and a record. */
#define RULES_SUFFIX ".rules"

static const char *table_path(const struct tables *tables, uint64_t key)
{
    return format("%s/" TABLE_NAME, tables->directory, key);
}

const struct tables *open_tables(const struct survey *survey)
{
    const char *directory = cache_directory(hash_value(0, shape_of_auto_request, &survey->request));
    if (!require_cache(directory))
        return NULL;
    strings names = list_directory(directory);
    each (name, names)
        if (ends_with(*name, RULES_SUFFIX) && !recall_record(path_from(directory, *name)))
            remove(format("%s/%.*s", directory, (int)strcspn(*name, "."), *name));
    struct tables *tables = NEW(struct tables);
    *tables = (struct tables){survey, directory};
    return tables;
}

uint32_t flags_of_table(const struct tables *tables, uint64_t key)
{
    struct table_header header = {0};
    FILE *file = fopen(table_path(tables, key), "re");
    if (file && fread(&header, sizeof header, 1, file) != 1)
        header.flags = 0;
    if (file)
        fclose(file);
    return header.flags;
}

const char *name_of_rule(size_t file, const struct rule *rule)
{
    return format("%zu:%u:%s", file, rule->place.line, rule->pattern);
}

static void add_note(struct table *table, const char *text)
{
    push(&table->messages, format("%c%s", MESSAGE_NOTE, text));
}

/* The record tells a later run when a header has come, gone or changed. */
static bool compile_companions(struct table *table, struct found found, const char *directory)
{
    jobs companions = {0};
    each (job, found.list)
        if (job->has_header && job->plan->wrapped)
            push(&companions, *job);
    if (!make_directories(directory) || !write_jobs(companions, directory, &found.seen))
        return false;
    each (job, companions) {
        const char *mismatch = job->resolved->request.abi.mismatch;
        push(&table->companions, path_from(directory, shared_object_name(job->plan->name)));
        table->flags |= job->uses_cuda ? TABLE_CUDA : 0;
        if (mismatch)
            add_note(table, format("%s; its calls get ranges, but no arguments or spans",
                                   printable(mismatch)));
    }
    add_dependencies_of_parses(&found.seen);
    store_record(directory, shape_of_watches, NEW(struct watches), found.seen);
    return true;
}

/* Leaves the table as it was after an error. */
static bool add_plan(struct table *table, const struct tables *tables, struct wanted_table wanted,
                     bool with_shipped_rules)
{
    const struct survey *survey = tables->survey;
    const char *beside = format("%s" RULES_SUFFIX, table_path(tables, wanted.key));
    struct found found;
    if (!plan_library(survey, wanted.path, with_shipped_rules, &found) ||
        (found.seen.names.count && !compile_companions(table, found, beside)))
        return false;
    each (job, found.list) {
        table->name = job == found.list.items ? job->plan->name : table->name;
        table->plan = job->has_header ? table->plan : job->plan;
    }
    each (text, found.notes)
        add_note(table, *text);
    for (size_t i = 0; i < survey->rules.count; i++)
        each (rule, survey->rules.items[i]->list)
            if (rule->matched)
                push(&table->messages, format("%c%s", MESSAGE_MATCHED, name_of_rule(i, rule)));
    return true;
}

static const char *first_error(diagnostics messages)
{
    each (message, messages)
        if (message->severity == ERROR)
            return printable(message->text);
    return "its symbols cannot be read";
}

/* An error in one library costs no other its ranges, and one in its companion only the arguments.
 */
static void add_library(struct table *table, const struct tables *tables,
                        struct wanted_table wanted, bool with_shipped_rules)
{
    hold_diagnostics();
    bool is_planned = add_plan(table, tables, wanted, with_shipped_rules);
    diagnostics messages = end_hold();
    if (!is_planned && with_shipped_rules && shipped_rules_for(wanted.path).count)
        add_library(table, tables, wanted, false);
    else if (!is_planned)
        add_note(table, format("calls into '%s' get no range: %s", printable(wanted.path),
                               first_error(messages)));
}

static void write_table(const struct tables *tables, struct wanted_table wanted,
                        bool with_shipped_rules)
{
    const char *path = wanted.path;
    struct table table = {.name = library_name_of(path)};
    bool is_library = is_shared_library(path), whole = is_library && is_whole(tables->survey, path);
    enum exclusion exclusion = is_library && !whole ? exclusion_of(path) : NOT_EXCLUDED;
    if (exclusion == EXCLUDED_AS_ALLOCATOR)
        add_note(&table, note_on_allocator(path));
    if (exclusion || (!is_library && is_launcher(path))) {
        table.flags = TABLE_LEFT_OUT | (is_library ? 0 : TABLE_LAUNCHER);
    } else {
        table.flags = whole ? TABLE_WHOLE : 0;
        table.call_sites = image_call_sites(open_image(path));
        if (is_library)
            add_library(&table, tables, wanted, with_shipped_rules);
    }
    replace_file(table_path(tables, wanted.key), emit_table(&table));
}

static wanted_tables missing_among(const struct tables *tables, wanted_tables list)
{
    wanted_tables missing = {0};
    each (wanted, list)
        if (!is_file(table_path(tables, wanted->key)))
            push(&missing, *wanted);
    return missing;
}

/* What the workers share. */
struct progress {
    size_t next;
    unsigned char starts[]; /* for each table */
};

/* A table that was started before has ended its worker, as a crash of libclang does. It is then
 * tried once more, with no header. */
static _Noreturn void work_off(const struct tables *tables, wanted_tables list,
                               struct progress *progress)
{
    enum { MOST_STARTS = 2 };
    if (!freopen("/dev/null", "w", stderr))
        _exit(1);
    for (size_t i; (i = __atomic_fetch_add(&progress->next, 1, __ATOMIC_RELAXED)) < list.count;) {
        struct wanted_table wanted = list.items[i];
        if (is_file(table_path(tables, wanted.key)) || progress->starts[i] == MOST_STARTS)
            continue;
        bool is_first = progress->starts[i]++ == 0;
        if (image_key(open_image(wanted.path)) == wanted.key)
            write_table(tables, wanted, is_first);
    }
    _exit(0);
}

/* A process for each processor, since planning is not for threads. Each takes the next table that
 * no other has taken. True if one of them was ended early. */
static bool run_workers(const struct tables *tables, wanted_tables list, struct progress *progress)
{
    LIST(pid_t) workers = {0};
    progress->next = 0;
    fflush(NULL);
    while (workers.count < processor_count() && workers.count < list.count)
        if (!push(&workers, fork()))
            work_off(tables, list, progress);
    bool has_died = false;
    each (worker, workers)
        has_died |= *worker > 0 && wait_for(*worker, NULL) != 0;
    return has_died;
}

static void write_in_parallel(const struct tables *tables, wanted_tables list)
{
    size_t size = sizeof(struct progress) + list.count;
    struct progress *progress =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED)
        return;
    shipped_rules_for(list.items[0].path); /* so that they are read only once */
    for (size_t round = 0; run_workers(tables, list, progress) && round < 2 * list.count; round++)
        continue;
    munmap(progress, size);
}

strings write_tables(const struct tables *tables, wanted_tables list)
{
    /* Of all the runs that lack a table, one writes it. */
    list = missing_among(tables, list);
    if (list.count && lock_cache(tables->directory)) {
        write_in_parallel(tables, list);
        release_lock();
        list = missing_among(tables, list);
    }
    strings failures = {0};
    each (wanted, list)
        push(&failures,
             format("'%s' is left out: %s", printable(wanted->path),
                    image_key(open_image(wanted->path)) == wanted->key
                        ? "its table cannot be written; name another place in NVGEN_CACHE"
                        : "that file is gone, or is not the one that was loaded"));
    return failures;
}
