#include "report/read/export_clock.h"

#include "report/read/export_tables.h"

#include <inttypes.h>

#define NOTES "DIAGNOSTIC_EVENT"

/* Times count from the capture's start. But nsys 2026 gives a range that never ended the system's
 * clock: as both of its times if it was pushed, else as its end. Returns the capture's length. */
static int64_t read_clock(struct export_file *file, struct export_clock *clock)
{
    int64_t ns = 0, shift = 0; /* by nsys export --ts-normalize or --ts-shift */
    sqlite3_stmt *row = query_extra(file, "META_DATA_EXPORT", "value, name",
                                    "WHERE name = 'EXPORT_CONFIG_TIME_SHIFT'");
    while (row && next_row(file, row))
        shift = time_in(row, 0);
    clock->start = "start";
    clock->end = "end";
    row = query_extra(file, "ANALYSIS_DETAILS", "duration, startTime, stopTime", "");
    while (row && next_row(file, row)) {
        ns = time_in(row, 0) > 0 ? time_in(row, 0) : 0;
        int64_t zero = time_in(row, 1), stop = time_in(row, 2), late = zero > ns ? zero : ns;
        if (zero <= 0)
            continue;
        clock->start = format("start - (start > %" PRId64 ") * %" PRId64, late, zero - shift);
        clock->end = format("CASE WHEN start <= %" PRId64 " AND end != %" PRId64 " THEN end END",
                            late, stop);
    }
    return ns;
}

/* nsys notes when it starts and stops, and an export that was cut to a window lacks those notes. */
static int64_t noted_ns(struct export_file *file, int64_t captured)
{
    if (!has_column(file, NOTES, "timestamp"))
        return 0;
    return query_number(file, format("SELECT min(max(timestamp), %" PRId64
                                     ") - max(min(timestamp), 0) FROM " NOTES,
                                     captured));
}

struct capture measure_capture(struct export_file *file, struct export_clock *clock)
{
    int64_t captured = read_clock(file, clock), first = INT64_MAX;
    clock->last = 0;
    const struct {
        const char *name, *columns, *timed;
    } tables[] = {{NVTX, "start end eventType",
                   format("eventType IN (%d, %d, %d)", MARK, PUSH_POP, START_END)},
                  {CALLS, "start end", "1"}};
    for (size_t i = 0; i < COUNT(tables); i++) {
        if (!require_columns(file, tables[i].name, tables[i].columns))
            continue;
        sqlite3_stmt *row =
            query(file, format("SELECT min(%s), max(ifnull(%s, %s)) FROM %s WHERE %s", clock->start,
                               clock->end, clock->start, tables[i].name, tables[i].timed));
        while (next_row(file, row)) {
            first = !is_null(row, 0) && time_in(row, 0) < first ? time_in(row, 0) : first;
            clock->last = time_in(row, 1) > clock->last ? time_in(row, 1) : clock->last;
        }
    }
    int64_t held = noted_ns(file, captured);
    held = clock->last - first > held ? clock->last - first : held;
    return (struct capture){(uint64_t)captured, (uint64_t)(held > 0 ? held : captured), false};
}

int64_t capture_start(struct export_file *file)
{
    int64_t ns = 0;
    if (open_export(file) && has_column(file, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs"))
        ns = query_number(file, "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME");
    close_export(file);
    return ns > 0 && ns < INT64_MAX / 2 ? ns : 0;
}
