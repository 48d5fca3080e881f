/* An export's times count from the start of the capture, plus the shift that `nsys export` adds for
 * --ts-normalize and --ts-shift, which may be negative. The shift is in every event and in the
 * capture's startTime and stopTime, but not in its duration or in nsys's notes.
 *
 * No column says that a range never ended. An older nsys ends all such ranges at one moment, the
 * latest of any range: the capture's end, or now and then after it. A newer one gives them the
 * system's clock, on which the capture runs from startTime to stopTime: a pushed range has both of
 * its times on that clock, and a started one ends at stopTime. Both kinds are recognized by these
 * values, so nothing here depends on a version's number. */
#include "report/read/export_clock.h"

#include "report/read/export_tables.h"

#include <inttypes.h>
#include <sys/param.h>

#define NOTES "DIAGNOSTIC_EVENT"
#define SESSION "TARGET_INFO_SESSION_START_TIME"

/* Gives an expression of the `value` of one of the export's settings, or 0 if it has none such. */
static int64_t read_setting(struct export_file *file, const char *name, const char *expression)
{
    const char *table =
        has_table(file, "META_DATA_EXPORT") ? "META_DATA_EXPORT" : "EXPORT_META_DATA";
    if (!has_column(file, table, "name") || !has_column(file, table, "value"))
        return 0;
    int64_t number = 0;
    sqlite3_stmt *row =
        query(file, format("SELECT %s FROM %s WHERE name = '%s'", expression, table, name));
    while (next_row(file, row))
        number = time_in(row, 0);
    return number;
}

static int64_t read_shift(struct export_file *file)
{
    return read_setting(file, "EXPORT_CONFIG_TIME_SHIFT", "value");
}

/* Gives the SQL condition that a range is on the system's clock. Where that clock is younger than
 * the capture is long, as in a sandbox, only the range's end may lie beyond the capture's. That
 * sign counts only if the export confirms that `zero` is the system's time. */
static const char *is_on_system_clock(struct export_file *file, int64_t zero, int64_t ns,
                                      int64_t shift)
{
    const char *starts_late = format("start > %" PRId64, MAX(zero, ns) + shift);
    if (zero > ns || !has_column(file, SESSION, "systemClockNs") ||
        query_number(file, "SELECT systemClockNs FROM " SESSION) != zero)
        return starts_late;
    return format("eventType = %d AND start >= %" PRId64 " AND ifnull(end, start) > %" PRId64,
                  PUSH_POP, zero + shift, ns + shift);
}

/* Sets the SQL for a range's two times, and returns the capture's length. */
static int64_t read_clock(struct export_file *file, struct export_clock *clock)
{
    int64_t ns = 0, shift = read_shift(file);
    *clock = (struct export_clock){"start", "end", .last = shift};
    sqlite3_stmt *row = query_extra(file, "ANALYSIS_DETAILS", "duration, startTime, stopTime", "");
    while (row && next_row(file, row)) {
        ns = MAX(time_in(row, 0), 0);
        int64_t zero = time_in(row, 1) - shift, stop = time_in(row, 2);
        if (ns)
            clock->end = format("CASE WHEN end < %" PRId64 " OR end < (SELECT max(end) FROM " NVTX
                                ") THEN end END",
                                ns + shift);
        if (is_null(row, 1) || zero <= 0)
            continue;
        const char *is_moved = is_on_system_clock(file, zero, ns, shift);
        clock->start = format("start - (%s) * %" PRId64, is_moved, zero);
        clock->end = format("CASE WHEN NOT (%s) AND end != %" PRId64 " THEN %s END", is_moved, stop,
                            clock->end);
    }
    return ns;
}

/* Gives the part of the capture that the export is known to hold. nsys notes when it starts and,
 * nearly always, when it stops. An export that was cut to a window by hand lacks both notes, and
 * one that nsys cut says so. An older nsys exports no notes at all. */
static int64_t noted_ns(struct export_file *file, int64_t captured)
{
    bool has_times = read_setting(file, "EXPORT_PARAM_TIMES_TO_EXPORT", "length(value)");
    if (!has_column(file, NOTES, "timestamp"))
        return has_times ? 0 : captured;
    int64_t ns = 0;
    sqlite3_stmt *row = query(file, "SELECT min(timestamp), max(timestamp) FROM " NOTES);
    while (next_row(file, row))
        ns = !has_times && !is_null(row, 0) && (time_in(row, 0) <= 0 || time_in(row, 1) >= captured)
                 ? captured
                 : MIN(time_in(row, 1), captured) - MAX(time_in(row, 0), 0);
    return ns;
}

struct capture measure_capture(struct export_file *file, struct export_clock *clock)
{
    int64_t captured = read_clock(file, clock), first = INT64_MAX;
    const struct {
        const char *name, *columns, *start, *end, *timed;
    } tables[] = {{NVTX, "start end eventType", clock->start, clock->end,
                   format("eventType IN (%d, %d, %d)", MARK, PUSH_POP, START_END)},
                  {CALLS, "start end", "start", "end", "1"}};
    for (size_t i = 0; i < COUNT(tables); i++) {
        if (!require_columns(file, tables[i].name, tables[i].columns))
            continue;
        sqlite3_stmt *row = query(
            file, format("SELECT min(%s), max(ifnull(%s, %s)) FROM %s WHERE %s", tables[i].start,
                         tables[i].end, tables[i].start, tables[i].name, tables[i].timed));
        while (next_row(file, row)) {
            if (is_null(row, 0))
                continue;
            clock->last = first == INT64_MAX ? time_in(row, 1) : MAX(clock->last, time_in(row, 1));
            first = MIN(first, time_in(row, 0));
        }
    }
    int64_t held = noted_ns(file, captured);
    held = first == INT64_MAX ? held : MAX(held, clock->last - first);
    return (struct capture){(uint64_t)captured, (uint64_t)(held > 0 ? held : captured), false};
}

struct capture_start capture_start(struct export_file *file)
{
    struct capture_start start = {0};
    if (open_export(file)) {
        start.event_ns = read_shift(file);
        sqlite3_stmt *row = query_extra(file, SESSION, "utcEpochNs", "");
        while (row && next_row(file, row))
            start.unix_ns = MAX(time_in(row, 0), 0);
    }
    /* With --ts-shift a person corrects the clock of one machine against the others. */
    if (start.unix_ns)
        start.unix_ns =
            MAX(start.unix_ns + read_setting(file, "EXPORT_PARAM_TIME_SHIFT", "value"), 0);
    close_export(file);
    return start;
}
