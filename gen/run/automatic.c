#include "run/automatic.h"

#include "elf/image.h"
#include "host/home.h"
#include "loader/table_format.h"
#include "run/launcher.h"

#include <stdlib.h>

/* Tables that are written now take none of the command's time, and serve its processes on other
 * hosts too. The server is asked again for any that fails here, and then says why. */
const struct tables *start_automatic(const struct survey *survey, bool *uses_cuda)
{
    each (obstacle, survey->obstacles)
        if (read_launch().rank == 0)
            warning("%s; --auto wraps nothing in it", *obstacle);
    const struct tables *tables = open_tables(survey);
    if (!tables)
        return NULL;
    wanted_tables wanted = {0};
    struct map seen = {0};
    strings files =
        STRINGS(home_path(AUTO_FILE), home_path("lib/" RUNTIME_FILE), home_path(RECORDER_FILE));
    push_all(&files, survey->files);
    each (path, files)
        if (map_add(&seen, *path))
            push(&wanted, {*path, image_key(open_image(*path))});
    write_tables(tables, wanted);
    each (table, wanted)
        *uses_cuda |= flags_of_table(tables, table->key) & TABLE_CUDA;
    setenv(TABLES_VARIABLE, tables->directory, true);
    return tables;
}

strings messages_of_kind(strings messages, char kind)
{
    strings texts = {0};
    each (message, messages)
        if (**message == kind)
            push(&texts, *message + 1);
    return texts;
}

static void warn_of_unmatched_rules(const struct survey *survey, strings matched)
{
    for (size_t i = 0; i < survey->rules.count; i++) {
        struct rules *rules = survey->rules.items[i];
        each (rule, rules->list)
            rule->matched |= contains(matched, name_of_rule(i, rule));
        if (has_idle_rules(rules))
            warn_of_idle_rules(rules, &(struct candidates){0});
    }
}

static int by_name(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* The report has that time as nvgen's own, but it is still part of the wall time. */
static void warn_of_waiting(strings waits, uint64_t wall_ns)
{
    enum { LEAST_NS = 20000000, LEAST_SHARE = 100 };
    uint64_t ns = 0;
    each (wait, waits)
        ns += strtoull(*wait, NULL, 10);
    if (ns >= LEAST_NS && ns > wall_ns / LEAST_SHARE)
        warning("this run's wall time includes %.2f s in which the command waited for nvgen to read "
                "libraries that were new to it; the next run will not wait",
                (double)ns / 1e9);
}

static void say_what_was_wrapped(strings messages)
{
    enum { MOST_NAMED = 8 };
    strings wrapped = messages_of_kind(messages, MESSAGE_WRAPPED),
            notes = messages_of_kind(messages, MESSAGE_NOTE);
    if (wrapped.count) {
        qsort(wrapped.items, wrapped.count, sizeof(const char *), by_name);
        note("--auto wrapped the calls into %s", printable(join_first(wrapped, MOST_NAMED)));
    }
    each (text, notes)
        note("%s", printable(*text));
}

void end_automatic(const struct survey *survey, strings messages, uint64_t wall_ns, bool quiet)
{
    if (!quiet)
        say_what_was_wrapped(messages);
    if (!quiet && wall_ns)
        warn_of_waiting(messages_of_kind(messages, MESSAGE_WAITED), wall_ns);
    warn_of_unmatched_rules(survey, messages_of_kind(messages, MESSAGE_MATCHED));
}
