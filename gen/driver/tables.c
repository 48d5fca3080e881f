#include "driver/tables.h"

#include "base/files.h"
#include "base/shape.h"
#include "driver/auto.h"
#include "driver/key.h"
#include "elf/image.h"
#include "elf/loader.h"
#include "elf/names.h"
#include "emit/output.h"
#include "emit/stage.h"
#include "emit/table.h"
#include "host/compiler.h"
#include "host/home.h"
#include "host/lock.h"
#include "host/process.h"
#include "loader/table_format.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Beside a table that depends on more than its library: its compiled wrappers, and a record. */
#define RULES_SUFFIX ".rules"

static const char *table_path(const struct tables *tables, uint64_t key)
{
    return format("%s/" TABLE_NAME, tables->cache.directory, key);
}

static const char *stamp_of_nvgen(void)
{
    struct stat status = {0};
    stat(own_program(), &status);
    return format("%jd %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec);
}

/* Most tables have no record of stamps, so their key has nvgen's stamp and the text of the rules.
 * A table also depends on which libraries are wrapped whole, or by wrappers of their own. */
static uint64_t key_of(const struct survey *survey)
{
    uint64_t key = key_of_library(hash_text(0, stamp_of_nvgen()), &survey->common);
    each (rules, survey->common.rules) {
        buffer text = {0};
        read_file((*rules)->path, &text);
        key = hash_text(key, text_of(text));
    }
    key = hash_text(key, join(survey->whole, "\n"));
    each (library, survey->named)
        key = hash_text(key, format("%s\n%s\n%s", library->name, join(library->wrapped, " "),
                                    join(library->skipped, " ")));
    return key;
}

struct tables open_tables(const struct survey *survey)
{
    struct tables tables = {survey, cache_open(key_of(survey))};
    const char *directory = tables.cache.directory;
    if (!directory || !make_directories(directory))
        fatal("cannot write the cache: %s; name another place in NVGEN_CACHE",
              directory ? format("'%s': %s", directory, strerror(errno)) : tables.cache.failure);
    strings names = list_directory(directory);
    each (name, names)
        if (ends_with(*name, RULES_SUFFIX) && !cache_load(cache_inside(tables.cache, *name)))
            remove(format("%s/%.*s", directory, (int)strcspn(*name, "."), *name));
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

struct work {
    const struct tables *tables;
    struct wanted_table wanted;
    struct table table;
    bool is_careful, with_shipped_rules;
};

static void add_note(struct table *table, const char *text)
{
    push(&table->messages, format("%c%s", MESSAGE_NOTE, text));
}

/* A process sees all of it or none. */
static bool publish(const struct work *work)
{
    const char *path = table_path(work->tables, work->wanted.key),
               *fresh = format("%s.%d", path, getpid());
    if (write_file(fresh, emit_table(&work->table)) && rename(fresh, path) == 0)
        return true;
    remove(fresh);
    return false;
}

/* The record tells a later run when a header has come, gone or changed. */
static void compile_companions(struct work *work, struct found found, struct cache cache)
{
    stage_open(cache.directory);
    each (job, found.list) {
        if (!job->has_header || !job->plan->wrapped)
            continue;
        job->output.directory = cache.directory;
        stage_output(job->plan, &job->output);
        push(&work->table.companions,
             path_from(cache.directory, shared_object_name(job->plan->name)));
        work->table.flags |= job->uses_cuda ? TABLE_CUDA : 0;
        if (job->mismatch)
            add_note(&work->table, format("%s; its calls get ranges, but no arguments or spans",
                                          printable(job->mismatch)));
    }
    cache_store(cache, json_object(), found.inputs, stage_commit(found.inputs));
}

static const char *write_planned(void *data)
{
    struct work *work = data;
    struct table *table = &work->table;
    const struct survey *survey = work->tables->survey;
    struct cache cache =
        cache_inside(work->tables->cache, format(TABLE_NAME RULES_SUFFIX, work->wanted.key));
    struct found found = plan_library(survey, work->wanted.path, work->with_shipped_rules);
    if (found.inputs.count)
        compile_companions(work, found, cache);
    each (job, found.list) {
        table->name = job == found.list.items ? job->plan->name : table->name;
        table->plan = job->has_header ? table->plan : job->plan;
    }
    each (text, found.notes)
        add_note(table, *text);
    for (size_t i = 0; i < survey->common.rules.count; i++)
        each (rule, survey->common.rules.items[i]->list)
            if (rule->matched)
                push(&table->messages, format("%c%s", MESSAGE_MATCHED, name_of_rule(i, rule)));
    if (!publish(work))
        exit_failed();
    return "";
}

/* An error in one library costs no other its ranges, and one in its shipped rules only those. */
static bool write_library(struct work *work)
{
    work->with_shipped_rules = true;
    /* Starting a process costs more than most tables. Where there are no rules, only a damaged file
     * can end the plan, and that leaves the table to a later attempt that is careful. */
    if (!work->is_careful && !work->tables->survey->common.rules.count &&
        !shipped_rules_for(work->wanted.path).count)
        return write_planned(work);
    if (attempt_apart(write_planned, work).result)
        return true;
    work->with_shipped_rules = false;
    struct attempt attempt = attempt_apart(write_planned, work);
    if (attempt.result)
        return true;
    strings lines = split_lines(attempt.messages);
    add_note(&work->table, format("calls into '%s' get no range: %s", printable(work->wanted.path),
                                  lines.count ? lines.items[0] : "its symbols cannot be read"));
    return publish(work);
}

static bool write_table(const struct tables *tables, struct wanted_table wanted, bool is_careful)
{
    const char *path = wanted.path;
    struct work work = {tables, wanted, {.name = library_name_of(path)}, is_careful, false};
    bool is_library = is_shared_library(path), whole = is_library && is_whole(tables->survey, path);
    enum exclusion exclusion = is_library && !whole ? exclusion_of(path) : NOT_EXCLUDED;
    if (exclusion == EXCLUDED_AS_ALLOCATOR)
        add_note(&work.table, note_on_allocator(path));
    if (exclusion || (!is_library && is_launcher(path))) {
        work.table.flags = TABLE_LEFT_OUT | (is_library ? 0 : TABLE_LAUNCHER);
        return publish(&work);
    }
    work.table.flags = whole ? TABLE_WHOLE : 0;
    work.table.call_sites = image_call_sites(open_image(path));
    return is_library ? write_library(&work) : publish(&work);
}

static wanted_tables missing_among(const struct tables *tables, wanted_tables list)
{
    wanted_tables missing = {0};
    each (wanted, list)
        if (!is_file(table_path(tables, wanted->key)))
            push(&missing, *wanted);
    return missing;
}

/* A process for each processor, and each takes the next table that no other has taken. */
static void write_in_parallel(const struct tables *tables, wanted_tables list, bool is_careful)
{
    cpu_set_t processors;
    size_t most = sched_getaffinity(0, sizeof processors, &processors) == 0
                      ? (size_t)CPU_COUNT(&processors)
                      : 1;
    size_t *next =
        mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED)
        return;
    shipped_rules_for(list.items[0].path); /* so that they are read only once */
    LIST(pid_t) workers = {0};
    fflush(NULL);
    while (workers.count < most && workers.count < list.count) {
        if (push(&workers, fork()))
            continue;
        disown_lock();
        if (!freopen("/dev/null", "w", stderr))
            _exit(1);
        for (size_t i; (i = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED)) < list.count;)
            if (image_key(open_image(list.items[i].path)) == list.items[i].key)
                write_table(tables, list.items[i], is_careful);
        _exit(0);
    }
    each (worker, workers)
        while (*worker > 0 && waitpid(*worker, NULL, 0) < 0 && errno == EINTR)
            continue;
    munmap(next, sizeof *next);
}

strings write_tables(const struct tables *tables, wanted_tables list)
{
    /* Of all the runs that lack a table, one writes it. */
    list = missing_among(tables, list);
    if (list.count && take_lock(path_from(tables->cache.directory, "lock"))) {
        for (int is_careful = 0; (list = missing_among(tables, list)).count && is_careful < 2;
             is_careful++)
            write_in_parallel(tables, list, is_careful);
        release_lock();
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
