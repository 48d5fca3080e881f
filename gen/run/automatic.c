#include "run/automatic.h"

#include "elf/image.h"
#include "host/home.h"
#include "loader/table_format.h"
#include "run/launcher.h"

#include <stdlib.h>
#include <sys/param.h>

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

/* Processes may wait at once, and the server may go on after the command has been killed. The waits
 * come in the order of their ends. */
static uint64_t waited_ns(strings waits, uint64_t until_ns)
{
    uint64_t ns = 0;
    for (size_t i = waits.count; i--;) {
        char *rest;
        uint64_t began = strtoull(waits.items[i], &rest, 10), ended = strtoull(rest, NULL, 10);
        if (began < until_ns) {
            ns += MIN(ended, until_ns) - began;
            until_ns = began;
        }
    }
    return ns;
}

/* The report has that time as nvgen's own, but it is still part of the wall time. */
static void warn_of_waiting(strings waits, struct outcome outcome)
{
    enum { LEAST_NS = 20000000, LEAST_SHARE = 100 };
    uint64_t ns = waited_ns(waits, outcome.end_ns);
    if (ns >= LEAST_NS && ns > outcome.wall_ns / LEAST_SHARE)
        warning(
            "this run's wall time includes %.2f s in which the command waited for nvgen to read "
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

void end_automatic(const struct survey *survey, strings messages, const struct outcome *recorded,
                   bool quiet)
{
    if (!quiet)
        say_what_was_wrapped(messages);
    if (!quiet && recorded)
        warn_of_waiting(messages_of_kind(messages, MESSAGE_WAITED), *recorded);
    warn_of_unmatched_rules(survey, messages_of_kind(messages, MESSAGE_MATCHED));
}
