/* The idle time inside a range is its length less the busy time between its ends. Operations are
 * joined into stretches without a gap, and each stretch carries the sum of those before it, so the
 * busy time up to any moment takes one lookup. There may be as many stretches as operations, so
 * they lie in a temporary table of SQLite's and not in memory. */
#include "report/read/export_busy.h"

#include <sys/param.h>

static void create_table(struct busy_times *times)
{
    struct export_file *file = times->file;
    query_number(file, "DROP TABLE IF EXISTS temp.busy");
    query_number(file, "CREATE TEMP TABLE busy (process, end, start, before, "
                       "PRIMARY KEY (process, end)) WITHOUT ROWID");
    times->insert = query(file, "INSERT INTO temp.busy VALUES (?, ?, ?, ?)");
    times->select = query(file, "SELECT start, end, before FROM temp.busy "
                                "WHERE process = ? AND end >= ? ORDER BY end LIMIT 1");
}

static void store_last(struct busy_times *times, const struct busy_process *process)
{
    if (!times->insert)
        create_table(times);
    struct stretch last = process->last;
    step_with(times->file, times->insert, 4,
              (int64_t[]){process->number, last.end, last.start, (int64_t)last.before_ns});
}

static uint64_t busy_ns_until(struct stretch stretch, int64_t time)
{
    return stretch.before_ns +
           (uint64_t)(MAX(MIN(time, stretch.end), stretch.start) - stretch.start);
}

void add_busy_time(struct busy_times *times, struct busy_process *process, int64_t start,
                   int64_t end)
{
    if (!process->number) {
        *process = (struct busy_process){++times->processes, start, {start, end, 0}};
    } else if (start <= process->last.end) {
        process->last.end = MAX(process->last.end, end);
    } else {
        store_last(times, process);
        process->last = (struct stretch){start, end, busy_ns_until(process->last, start)};
    }
}

/* Gives the first stretch that does not end before that time, or else the last. */
static struct stretch stretch_at(struct busy_times *times, const struct busy_process *process,
                                 int64_t time)
{
    if (time >= process->last.start || process->last.start == process->first_start)
        return process->last;
    if (process == times->process && time >= times->from && time <= times->found.end)
        return times->found;
    sqlite3_stmt *row = times->select;
    times->found = process->last;
    if (step_with(times->file, row, 2, (int64_t[]){process->number, time}))
        times->found = (struct stretch){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                        (uint64_t)sqlite3_column_int64(row, 2)};
    times->process = process;
    times->from = MIN(time, times->found.start);
    return times->found;
}

uint64_t idle_ns_between(struct busy_times *times, const struct busy_process *process,
                         int64_t start, int64_t end)
{
    if (end <= start)
        return 0;
    uint64_t before_ns = busy_ns_until(stretch_at(times, process, start), start);
    uint64_t busy_ns = busy_ns_until(stretch_at(times, process, end), end) - before_ns;
    return (uint64_t)(end - start) - busy_ns;
}

void forget_busy_times(struct busy_times *times)
{
    sqlite3_finalize(times->insert);
    sqlite3_finalize(times->select);
    *times = (struct busy_times){0};
}
