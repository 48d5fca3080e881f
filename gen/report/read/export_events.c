#include "report/read/export_events.h"

#include "base/files.h"
#include "report/read/export_order.h"
#include "report/read/export_tables.h"

#include <inttypes.h>
#include <sys/param.h>

/* A global id has a thread's id in its last bits, and before those its process's. */
enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

/* The queries for events begin with the same columns. A name has an id, or else a text. */
enum column { ROW, GLOBAL_ID, START, END, NAME_ID, TEXT, FIRST_OWN };
enum { TYPE = FIRST_OWN, DOMAIN_ID, CATEGORY_ID, END_THREAD, NUMBER };
enum { CORRELATION = FIRST_OWN, DEVICE, STREAM };

enum key { STRING_KEY, CALL_KEY, DOMAIN_KEY, CATEGORY_KEY, THREAD_KEY, PROCESS_KEY, DEVICE_KEY };

struct scan {
    struct export_file *file;
    struct map known;
    sqlite3_stmt *string;
    struct export_clock clock;
    struct export_order order;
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

static struct export_record record_in(struct scan *scan, sqlite3_stmt *row, enum record_kind kind)
{
    int64_t id = number_in(row, GLOBAL_ID), start = time_in(row, START);
    return (struct export_record){kind,
                                  .process = process_of(scan, id >> ID_BITS),
                                  .thread = kind == RECORD_WORK ? NULL : thread_of(scan, id),
                                  .start = start,
                                  .end = MAX(time_in(row, END), start),
                                  .time = start,
                                  .row = number_in(row, ROW)};
}

static const char *work_name(struct scan *scan, sqlite3_stmt *row, enum type type)
{
    static const char *const copies[] = {
        "",      " HtoD", " DtoH", " HtoA", " AtoH",         " AtoA",         " AtoD",
        " DtoA", " DtoD", " HtoH", " PtoP", " unified HtoD", " unified DtoH", " unified DtoD"};
    uint64_t which = (uint64_t)number_in(row, NAME_ID);
    char name[48];
    switch (type) {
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

static const char *device_of(struct scan *scan, const struct export_process *process,
                             int64_t number)
{
    void **slot = slot_of(scan, DEVICE_KEY, (int64_t)process->pid, number, 0);
    return *slot = *slot ? *slot : (void *)device_name(scan, number);
}

/* Returns false if the export has no table of that type of work. */
static bool read_work(struct scan *scan, enum type type)
{
    static const struct work_table {
        const char *name, *name_column, *older_name_column;
    } tables[] = {{CUPTI "KERNEL", "demangledName", "shortName"},
                  {CUPTI "MEMCPY", "copyKind", ""},
                  {CUPTI "MEMSET", "", ""},
                  {CUPTI "GRAPH_TRACE", "graphId", ""}};
    struct export_file *file = scan->file;
    struct work_table table = tables[type - KERNEL];
    if (!require_columns(file, table.name, "start end globalPid correlationId"))
        return false;
    sqlite3_stmt *row = query(
        file, format("SELECT rowid, globalPid, start, end, coalesce(%s, %s), NULL, correlationId, "
                     "%s, %s FROM %s",
                     optional_column(file, table.name, table.name_column),
                     optional_column(file, table.name, table.older_name_column),
                     optional_column(file, table.name, "deviceId"),
                     optional_column(file, table.name, "streamId"), table.name));
    while (next_row(file, row)) {
        struct export_record work = record_in(scan, row, RECORD_WORK);
        work.name = work_name(scan, row, type);
        work.place = device_of(scan, work.process, number_in(row, DEVICE));
        work.correlation = number_in(row, CORRELATION);
        work.number = (uint64_t)number_in(row, STREAM);
        work.is_copy = type == COPY || type == MEMSET;
        work.is_graph = type == GRAPH;
        add_record(&scan->order, &work);
    }
    return true;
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

static const char *call_name(struct scan *scan, sqlite3_stmt *row)
{
    const char *name = *slot_of(scan, CALL_KEY, number_in(row, NAME_ID), 0, 0);
    if (!name) {
        name = without_versions(name_in(scan, row, NAME_ID));
        *slot_of(scan, CALL_KEY, number_in(row, NAME_ID), 0, 0) = (void *)name;
    }
    return name;
}

static void read_calls(struct scan *scan, bool has_gpu)
{
    struct export_file *file = scan->file;
    bool with_names = scan->order.listener.call && has_column(file, CALLS, "nameId");
    if (!(has_gpu || with_names) || !require_columns(file, CALLS, "globalTid correlationId"))
        return;
    sqlite3_stmt *row = query(
        file, format("SELECT rowid, globalTid, start, end, %s, NULL, correlationId FROM " CALLS,
                     optional_column(file, CALLS, "nameId")));
    while (next_row(file, row)) {
        struct export_record call = record_in(scan, row, RECORD_CALL);
        call.name = with_names ? call_name(scan, row) : NULL;
        call.correlation = number_in(row, CORRELATION);
        add_record(&scan->order, &call);
    }
}

/* One with no name goes by its number. */
static const char *name_for(void **slot, const char *prefix, int64_t number)
{
    if (!*slot)
        *slot = (void *)intern(number ? format("%s%" PRId64, prefix, number) : "");
    return *slot;
}

static struct export_record range_in(struct scan *scan, sqlite3_stmt *row)
{
    struct export_record range = record_in(scan, row, RECORD_RANGE);
    int64_t process = range.process->id, type = number_in(row, TYPE);
    int64_t domain = number_in(row, DOMAIN_ID), category = number_in(row, CATEGORY_ID);
    range.range_kind = type == MARK ? TRACE_MARK : type == PUSH_POP ? TRACE_SCOPED : TRACE_UNIQUE;
    range.is_unclosed = type != MARK && is_null(row, END);
    if (type == MARK || range.is_unclosed)
        range.end = type == MARK ? range.start : MAX(scan->clock.last, range.start);
    range.name = name_in(scan, row, NAME_ID);
    range.place = name_for(slot_of(scan, DOMAIN_KEY, process, domain, 0), "domain ", domain);
    range.category = name_for(slot_of(scan, CATEGORY_KEY, process, domain, category), "", category);
    if (type != START_END)
        return range;
    range.ends_elsewhere =
        number_in(row, END_THREAD) && number_in(row, END_THREAD) != number_in(row, GLOBAL_ID);
    if (strcasecmp(range.category, "memory") == 0)
        range.number = (uint64_t)MAX(number_in(row, NUMBER), 0);
    return range;
}

static const char *whole_payload(const struct scan *scan)
{
    return format("coalesce(%s, %s, %s, %s)", of_nvtx(scan, "uint64Value"),
                  of_nvtx(scan, "int64Value"), of_nvtx(scan, "uint32Value"),
                  of_nvtx(scan, "int32Value"));
}

static void read_ranges(struct scan *scan)
{
    sqlite3_stmt *row = query(
        scan->file,
        format("SELECT rowid, globalTid, %s, %s, %s, text, eventType, %s, %s, %s, "
               "CASE eventType WHEN %d THEN %s END FROM " NVTX " WHERE eventType IN (%d, %d, %d)",
               scan->clock.start, scan->clock.end, of_nvtx(scan, "textId"),
               of_nvtx(scan, "domainId"), of_nvtx(scan, "category"), of_nvtx(scan, "endGlobalTid"),
               START_END, whole_payload(scan), MARK, PUSH_POP, START_END));
    while (next_row(scan->file, row)) {
        struct export_record range = range_in(scan, row);
        add_record(&scan->order, &range);
    }
}

static sqlite3_stmt *query_fields(struct scan *scan)
{
    const char *number = format("coalesce(%s, %s, %s)", whole_payload(scan),
                                of_nvtx(scan, "doubleValue"), of_nvtx(scan, "floatValue"));
    const char *json = of_nvtx(scan, "jsonText");
    return query(scan->file,
                 format("SELECT CASE WHEN json_valid(%s) AND %s LIKE '{%%' THEN json(%s) "
                        "WHEN %s BETWEEN -1e308 AND 1e308 THEN json_object('payload', %s) END "
                        "FROM " NVTX " WHERE rowid = ?",
                        json, json, json, number, number));
}

struct capture read_events(struct export_file *file, struct export_listener listener, void *data)
{
    struct capture capture = {0};
    if (open_export(file)) {
        struct scan scan = {file, .string = query(file, "SELECT value FROM StringIds WHERE id = ?"),
                            .order = start_order(listener, data)};
        capture = measure_capture(file, &scan.clock);
        read_system(&scan);
        for (enum type type = KERNEL; type <= GRAPH; type++)
            capture.has_gpu |= read_work(&scan, type);
        read_calls(&scan, capture.has_gpu);
        if (require_columns(file, NVTX, "eventType globalTid text")) {
            read_nvtx_names(&scan);
            read_ranges(&scan);
            scan.order.fields = listener.wants_fields ? query_fields(&scan) : NULL;
        }
        pass_on(&scan.order, file);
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
