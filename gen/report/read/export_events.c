#include "report/read/export_events.h"

#include "base/files.h"
#include "report/read/export_tables.h"

#include <inttypes.h>

/* A global id has a thread's id in its last bits, and before those its process's. */
enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

/* These are the columns of the one query that gives all events. */
enum column { PROCESS, TIME, SORT, END, TYPE, THREAD, NAME_ID, TEXT, FIRST_OWN };
enum { DOMAIN_ID = FIRST_OWN, CATEGORY_ID, END_THREAD, NUMBER, FIELDS };
enum { DEVICE = FIRST_OWN, STREAM, START };

enum sort { OF_RANGE, OF_WORK, OF_CALL };

enum key { STRING_KEY, CALL_KEY, DOMAIN_KEY, CATEGORY_KEY, THREAD_KEY, PROCESS_KEY, DEVICE_KEY };

struct scan {
    struct export_file *file;
    struct map known;
    sqlite3_stmt *string;
    struct export_clock clock;
};

static void **slot_of(struct scan *scan, enum key kind, int64_t first, int64_t second,
                      int64_t third)
{
    return map_slot_by_numbers(&scan->known, "%d %" PRIx64 " %" PRIx64 " %" PRIx64, kind,
                               (uint64_t)first, (uint64_t)second, (uint64_t)third);
}

static const char *text_in(sqlite3_stmt *row, int column)
{
    static struct map converted;
    const char *bytes = (const char *)sqlite3_column_text(row, column);
    const char *text = intern(bytes ? bytes : "");
    if (is_utf8(text))
        return text;
    void **slot = map_slot(&converted, text);
    return *slot = *slot ? *slot : (void *)intern(as_utf8(text));
}

/* Gives a name from the column, which has an id, or else from the next, which has a text. */
static const char *name_in(struct scan *scan, sqlite3_stmt *row, int column)
{
    if (is_null(row, column))
        return text_in(row, column + 1);
    void **slot = slot_of(scan, STRING_KEY, number_in(row, column), 0, 0);
    if (!*slot) {
        sqlite3_bind_int64(scan->string, 1, number_in(row, column));
        *slot = (void *)(sqlite3_step(scan->string) == SQLITE_ROW ? text_in(scan->string, 0)
                                                                  : text_in(row, column + 1));
        sqlite3_reset(scan->string);
    }
    return *slot;
}

static struct export_thread *thread_of(struct scan *scan, int64_t id)
{
    void **slot = slot_of(scan, THREAD_KEY, id, 0, 0);
    struct export_thread *thread = *slot = *slot ? *slot : NEW(struct export_thread);
    thread->tid = (uint64_t)id & ID_MASK;
    return thread;
}

static struct export_process *process_of(struct scan *scan, int64_t id)
{
    void **slot = slot_of(scan, PROCESS_KEY, id, 0, 0);
    if (!*slot) {
        struct export_process *process = *slot = NEW(struct export_process);
        *process = (struct export_process){(uint64_t)id & ID_MASK, scan->file->rank, "", id, NULL};
    }
    return *slot;
}

static const char *device_name(const struct scan *scan, int64_t number)
{
    /* A graph that starts on the host has no device. Ranks may be on different machines. */
    const char *name = number == INT32_MAX ? "host" : format("GPU %" PRId64, number);
    return intern(scan->file->rank < 0 ? name
                                       : format("%s of rank %" PRId32, name, scan->file->rank));
}

static void read_system(struct scan *scan)
{
    enum { MOST_RANKS = 1 << 24 };
    struct export_file *file = scan->file;
    sqlite3_stmt *row = query_extra(file, "PROCESSES", "globalPid, name", "");
    while (row && next_row(file, row))
        process_of(scan, number_in(row, 0) >> ID_BITS)->name = base_name(text_in(row, 1));
    row = file->rank < 0 ? query_extra(file, "MPI_RANKS", "globalTid, rank", "") : NULL;
    while (row && next_row(file, row))
        if ((uint64_t)number_in(row, 1) < MOST_RANKS)
            process_of(scan, number_in(row, 0) >> ID_BITS)->rank = (int32_t)number_in(row, 1);
    row = query_extra(file, "ThreadNames", "priority, globalTid, nameId", "ORDER BY 1");
    while (row && next_row(file, row)) {
        const char *name = name_in(scan, row, 2);
        thread_of(scan, number_in(row, 1))->name = *name ? name : NULL;
    }
    /* With CUDA_VISIBLE_DEVICES, each process numbers the devices its own way. */
    row = query_extra(file, "TARGET_INFO_CUDA_DEVICE", "pid, cudaId, gpuId", "");
    while (row && next_row(file, row))
        *slot_of(scan, DEVICE_KEY, number_in(row, 0), number_in(row, 1), 0) =
            (void *)device_name(scan, number_in(row, 2));
}

static const char *of_nvtx(const struct scan *scan, const char *column)
{
    return optional_column(scan->file, NVTX, column);
}

/* A name may be given after its first use. */
static void read_nvtx_names(struct scan *scan)
{
    sqlite3_stmt *row =
        query(scan->file, format("SELECT eventType, globalTid, %s, %s, %s, text FROM " NVTX
                                 " WHERE eventType IN (%d, %d, %d)",
                                 of_nvtx(scan, "domainId"), of_nvtx(scan, "category"),
                                 of_nvtx(scan, "textId"), CATEGORY, THREAD_NAME, DOMAIN_NAME));
    while (next_row(scan->file, row)) {
        int64_t type = number_in(row, 0), thread = number_in(row, 1), domain = number_in(row, 2);
        void *name = (void *)name_in(scan, row, 4);
        if (type == THREAD_NAME)
            thread_of(scan, thread)->name = name;
        else if (type == DOMAIN_NAME)
            *slot_of(scan, DOMAIN_KEY, thread >> ID_BITS, domain, 0) = name;
        else
            *slot_of(scan, CATEGORY_KEY, thread >> ID_BITS, domain, number_in(row, 3)) = name;
    }
}

static const char *select_ranges(const struct scan *scan, bool with_fields)
{
    const char *whole = format("coalesce(%s, %s, %s, %s)", of_nvtx(scan, "uint64Value"),
                               of_nvtx(scan, "int64Value"), of_nvtx(scan, "uint32Value"),
                               of_nvtx(scan, "int32Value"));
    const char *number = format("coalesce(%s, %s, %s)", whole, of_nvtx(scan, "doubleValue"),
                                of_nvtx(scan, "floatValue"));
    const char *json = of_nvtx(scan, "jsonText");
    const char *fields =
        format("CASE WHEN json_valid(%s) AND %s LIKE '{%%' THEN json(%s) "
               "WHEN %s BETWEEN -1e308 AND 1e308 THEN json_object('payload', %s) END",
               json, json, json, number, number);
    /* One that never ended sorts as the longest. */
    return format("SELECT globalTid >> 24, %s, 0, ifnull(%s, 'never'), eventType, globalTid, "
                  "%s, text, %s, %s, %s, %s, %s FROM " NVTX " WHERE eventType IN (%d, %d, %d)",
                  scan->clock.start, scan->clock.end, of_nvtx(scan, "textId"),
                  of_nvtx(scan, "domainId"), of_nvtx(scan, "category"),
                  of_nvtx(scan, "endGlobalTid"), whole, with_fields ? fields : "NULL", MARK,
                  PUSH_POP, START_END);
}

/* An id is unique only in its process. A runtime call shares it with the driver's call inside. */
static void index_launches(struct export_file *file)
{
    query_number(file, "DROP TABLE IF EXISTS temp.launches");
    query_number(file, "CREATE TEMP TABLE launches (process, id, time, thread, "
                       "PRIMARY KEY (process, id)) WITHOUT ROWID");
    if (require_columns(file, CALLS, "start globalTid correlationId"))
        query_number(file, "INSERT OR IGNORE INTO launches SELECT globalTid >> 24, correlationId, "
                           "start, globalTid FROM " CALLS " WHERE correlationId ORDER BY 1, 2, 3");
}

static strings select_work(struct export_file *file)
{
    static const struct {
        const char *table, *name, *older_name;
    } tables[] = {{CUPTI "KERNEL", "demangledName", "shortName"},
                  {CUPTI "MEMCPY", "copyKind", ""},
                  {CUPTI "MEMSET", "", ""},
                  {CUPTI "GRAPH_TRACE", "graphId", ""}};
    strings selects = {0};
    buffer unless_by_node = {0};
    for (int type = KERNEL; type <= GRAPH; type++) {
        const char *table = tables[type - KERNEL].table;
        if (!require_columns(file, table, "start end globalPid correlationId"))
            continue;
        push(&selects,
             format("SELECT globalPid >> 24, time, 1, end, %d, thread, coalesce(%s, %s), NULL, %s, "
                    "%s, start, NULL, NULL FROM %s LEFT JOIN launches "
                    "ON process = globalPid >> 24 AND launches.id = +correlationId WHERE 1%s",
                    type, optional_column(file, table, tables[type - KERNEL].name),
                    optional_column(file, table, tables[type - KERNEL].older_name),
                    optional_column(file, table, "deviceId"),
                    optional_column(file, table, "streamId"), table,
                    type == GRAPH ? text_of(unless_by_node) : ""));
        /* A graph counts by its nodes, or else as a whole. */
        appendf(&unless_by_node,
                " AND printf('%%d %%d', globalPid, correlationId) NOT IN (SELECT printf('%%d %%d', "
                "globalPid, correlationId) FROM %s WHERE correlationId)",
                table);
    }
    return selects;
}

static const char *work_name(struct scan *scan, sqlite3_stmt *row)
{
    static const char *const copies[] = {
        "",      " HtoD", " DtoH", " HtoA", " AtoH",         " AtoA",         " AtoD",
        " DtoA", " DtoD", " HtoH", " PtoP", " unified HtoD", " unified DtoH", " unified DtoD"};
    uint64_t which = (uint64_t)number_in(row, NAME_ID);
    char name[48];
    switch (number_in(row, TYPE)) {
    case KERNEL: {
        const char *kernel = name_in(scan, row, NAME_ID);
        return *kernel ? kernel : intern("[kernel]");
    }
    case COPY:
        snprintf(name, sizeof name, "[memcpy%s]", copies[which < COUNT(copies) ? which : 0]);
        return intern(name);
    case MEMSET:
        return intern("[memset]");
    default:
        snprintf(name, sizeof name, "[graph %" PRIu64 "]", which);
        return intern(name);
    }
}

static struct export_event work_in(struct scan *scan, sqlite3_stmt *row)
{
    void **slot =
        slot_of(scan, DEVICE_KEY, number_in(row, PROCESS) & ID_MASK, number_in(row, DEVICE), 0);
    const char *device = *slot = *slot ? *slot : (void *)device_name(scan, number_in(row, DEVICE));
    struct export_event event = {.start = time_in(row, START),
                                 .end = time_in(row, END),
                                 .work = work_name(scan, row),
                                 .device = device,
                                 .launched = time_in(row, TIME),
                                 .stream = (uint64_t)number_in(row, STREAM),
                                 .is_copy = number_in(row, TYPE) == COPY ||
                                            number_in(row, TYPE) == MEMSET};
    event.thread = is_null(row, THREAD) ? NULL : thread_of(scan, number_in(row, THREAD));
    event.end = event.end > event.start ? event.end : event.start;
    return event;
}

static const char *select_calls(void)
{
    return format("SELECT globalTid >> 24, start, %d, end, NULL, globalTid, nameId, NULL, NULL, "
                  "NULL, NULL, NULL, NULL FROM " CALLS,
                  OF_CALL);
}

/* Gives cudaMalloc for cudaMalloc_v3020, and cuMemAlloc for cuMemAlloc_v2. */
static const char *without_versions(const char *name)
{
    char *plain = copy(name);
    for (char *suffix; (suffix = strrchr(plain, '_')) && suffix[1] == 'v' && suffix[2] &&
                       !suffix[2 + strspn(suffix + 2, "0123456789")];)
        *suffix = 0;
    return intern(*plain ? plain : "[call]");
}

static struct export_event call_in(struct scan *scan, sqlite3_stmt *row)
{
    struct export_event event = {.thread = thread_of(scan, number_in(row, THREAD)),
                                 .start = time_in(row, TIME),
                                 .end = time_in(row, END),
                                 .call = *slot_of(scan, CALL_KEY, number_in(row, NAME_ID), 0, 0)};
    if (!event.call) {
        event.call = without_versions(name_in(scan, row, NAME_ID));
        *slot_of(scan, CALL_KEY, number_in(row, NAME_ID), 0, 0) = (void *)event.call;
    }
    event.end = event.end > event.start ? event.end : event.start;
    return event;
}

/* One with no name goes by its number. */
static const char *name_for(void **slot, const char *prefix, int64_t number)
{
    if (!*slot)
        *slot = (void *)intern(number ? format("%s%" PRId64, prefix, number) : "");
    return *slot;
}

static struct export_event range_in(struct scan *scan, sqlite3_stmt *row)
{
    int64_t process = number_in(row, PROCESS), type = number_in(row, TYPE);
    int64_t domain = number_in(row, DOMAIN_ID), category = number_in(row, CATEGORY_ID);
    struct export_event event = {
        .thread = thread_of(scan, number_in(row, THREAD)),
        .start = time_in(row, TIME),
        .range.kind = type == MARK       ? TRACE_MARK
                      : type == PUSH_POP ? TRACE_SCOPED
                                         : TRACE_UNIQUE,
        .is_unclosed = type != MARK && sqlite3_column_type(row, END) == SQLITE_TEXT,
        .ends_elsewhere =
            number_in(row, END_THREAD) && number_in(row, END_THREAD) != number_in(row, THREAD),
        .fields = (const char *)sqlite3_column_text(row, FIELDS)};
    event.end = event.is_unclosed ? scan->clock.last : time_in(row, END);
    event.end = type != MARK && event.end > event.start ? event.end : event.start;
    event.range.label = name_in(scan, row, NAME_ID);
    event.range.domain = name_for(slot_of(scan, DOMAIN_KEY, process, domain, 0), "domain ", domain);
    event.range.category =
        name_for(slot_of(scan, CATEGORY_KEY, process, domain, category), "", category);
    if (type == START_END && strcasecmp(event.range.category, "memory") == 0 &&
        number_in(row, NUMBER) > 0)
        event.bytes = (uint64_t)number_in(row, NUMBER);
    return event;
}

static void pass_executions(struct scan *scan, strings selects, struct export_listener listener,
                            void *data)
{
    sqlite3_stmt *row = query(scan->file, format("SELECT * FROM (%s) ORDER BY %d",
                                                 join(selects, " UNION ALL "), START + 1));
    while (next_row(scan->file, row)) {
        struct export_event event = work_in(scan, row);
        event.process = process_of(scan, number_in(row, PROCESS));
        listener.execution(data, &event);
    }
}

/* SQLite sorts in temporary files, so no event stays in memory. */
static void pass_on(struct scan *scan, strings selects, struct export_listener listener, void *data)
{
    sqlite3_stmt *row = query(scan->file, format("SELECT * FROM (%s) ORDER BY 1, 2, 3, 4 DESC",
                                                 join(selects, " UNION ALL ")));
    struct export_process *process = NULL;
    while (next_row(scan->file, row)) {
        if (!process || process->id != number_in(row, PROCESS)) {
            if (process)
                listener.leave(data);
            process = process_of(scan, number_in(row, PROCESS));
            listener.enter(data, process);
        }
        int64_t sort = number_in(row, SORT);
        struct export_event event = (sort == OF_WORK   ? work_in
                                     : sort == OF_CALL ? call_in
                                                       : range_in)(scan, row);
        event.process = process;
        (event.work ? listener.work : event.call ? listener.call : listener.range)(data, &event);
    }
    if (process)
        listener.leave(data);
}

struct capture read_events(struct export_file *file, struct export_listener listener, void *data)
{
    struct capture capture = {0};
    if (open_export(file)) {
        struct scan scan = {file,
                            .string = query(file, "SELECT value FROM StringIds WHERE id = ?")};
        capture = measure_capture(file, &scan.clock);
        read_system(&scan);
        strings selects = select_work(file);
        capture.has_gpu = selects.count;
        if (capture.has_gpu)
            index_launches(file);
        if (capture.has_gpu && listener.execution)
            pass_executions(&scan, selects, listener, data);
        if (listener.call && has_column(file, CALLS, "nameId") &&
            has_column(file, CALLS, "globalTid"))
            push(&selects, select_calls());
        if (require_columns(file, NVTX, "eventType globalTid text")) {
            read_nvtx_names(&scan);
            push(&selects, select_ranges(&scan, listener.wants_fields));
        }
        if (selects.count)
            pass_on(&scan, selects, listener, data);
        sqlite3_finalize(scan.string);
    }
    close_export(file);
    return capture;
}

void count_labels(struct export_file *file, struct label_counters *counters)
{
    if (open_export(file) && require_columns(file, NVTX, "eventType globalTid text")) {
        const char *id = optional_column(file, NVTX, "textId");
        sqlite3_stmt *row =
            query(file, format("SELECT CASE WHEN %s IS NULL THEN text ELSE (SELECT value FROM "
                               "StringIds WHERE id = %s) END, "
                               "globalTid FROM " NVTX " WHERE eventType IN (%d, %d, %d)",
                               id, id, MARK, PUSH_POP, START_END));
        while (next_row(file, row)) {
            const char *label = (const char *)sqlite3_column_text(row, 0);
            if (label) /* Two files may have the same ids. */
                count_label(counters, as_utf8(label),
                            (uint64_t)number_in(row, 1) ^ (uint64_t)(uintptr_t)file << 16, 1);
        }
    }
    close_export(file);
}

const char *find_mark(struct export_file *file, const char *glob)
{
    const char *text = NULL;
    if (open_export(file) && has_column(file, NVTX, "eventType") &&
        has_column(file, NVTX, "text")) {
        sqlite3_stmt *row = query(
            file,
            format("SELECT text FROM " NVTX " WHERE eventType = %d AND text GLOB ? LIMIT 1", MARK));
        if (row)
            sqlite3_bind_text(row, 1, glob, -1, SQLITE_STATIC);
        while (next_row(file, row))
            text = text_in(row, 0);
    }
    close_export(file);
    return text;
}
