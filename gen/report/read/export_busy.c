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
    query_number(file, "CREATE TEMP TABLE busy (process, end, block, PRIMARY KEY (process, end)) "
                       "WITHOUT ROWID");
    times->insert = query(file, "INSERT INTO temp.busy VALUES (?, ?, ?)");
    times->select = query(file, "SELECT block FROM temp.busy WHERE process = ? AND end >= ? "
                                "ORDER BY end LIMIT 1");
}

static void store_latest(struct busy_times *times, struct busy_process *process)
{
    if (!times->insert)
        create_table(times);
    sqlite3_reset(times->insert);
    sqlite3_bind_blob(times->insert, 3, &process->latest, sizeof process->latest, SQLITE_STATIC);
    step_with(times->file, times->insert, 2, (int64_t[]){process->number, process->last_end});
    process->latest.count = 0;
}

static uint64_t busy_ns_until(struct stretch stretch, int64_t time)
{
    return stretch.before_ns +
           (uint64_t)(MAX(MIN(time, stretch.end), stretch.start) - stretch.start);
}

void add_busy_time(struct busy_times *times, struct busy_process *process, int64_t start,
                   int64_t end)
{
    struct stretches *latest = &process->latest;
    if (!process->number)
        *process = (struct busy_process){++times->processes, start, end, {{{start, end, 0}}, 1}};
    if (start > process->last_end) {
        uint64_t before_ns = busy_ns_until(latest->items[latest->count - 1], start);
        if (latest->count == COUNT(latest->items))
            store_latest(times, process);
        latest->items[latest->count++] = (struct stretch){start, end, before_ns};
    }
    process->last_end = latest->items[latest->count - 1].end = MAX(process->last_end, end);
}

/* Gives the first block that does not end before that time, or else the last. */
static const struct stretches *block_at(struct busy_times *times,
                                        const struct busy_process *process, int64_t time)
{
    struct stretches *found = &times->found;
    int64_t latest_start = process->latest.items[0].start;
    if (time >= latest_start || latest_start == process->first_start)
        return &process->latest;
    if (process == times->process && time >= times->from &&
        time <= found->items[found->count - 1].end)
        return found;
    const void *block = step_with(times->file, times->select, 2, (int64_t[]){process->number, time})
                            ? sqlite3_column_blob(times->select, 0)
                            : NULL;
    memcpy(found, block ? block : &process->latest, sizeof *found);
    times->process = process;
    times->from = MIN(time, found->items[0].start);
    return found;
}

static struct stretch stretch_at(struct busy_times *times, const struct busy_process *process,
                                 int64_t time)
{
    const struct stretches *block = block_at(times, process, time);
    size_t at = 0;
    while (at + 1 < block->count && block->items[at].end < time)
        at++;
    return block->items[at];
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
