#include "report/read/export_file.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "run/nsys.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void refuse(struct export_file *file, const char *why)
{
    if (!file->is_damaged)
        error_at((struct place){.file = file->path}, "%s", why);
    file->is_damaged = true;
}

#define EXPORT_AGAIN "export the report again with 'nsys export -t sqlite'"
static const char cut_short[] = "this export is damaged or cut short; " EXPORT_AGAIN;
static const char foreign[] =
    "this is not a trace: name the directory that 'nvgen run' wrote, an Nsight Systems report "
    "(" NSYS_REPORT_SUFFIX ") or its export (" NSYS_EXPORT_SUFFIX ")";

void refuse_for_room(struct export_file *file, const char *why)
{
    refuse(file,
           format("cannot sort this export's events: %s; name a directory with room for them in "
                  "TMPDIR",
                  why));
}

static void report_failure(struct export_file *file)
{
    const char *why = printable(sqlite3_errmsg(file->database));
    switch (sqlite3_errcode(file->database)) {
    case SQLITE_NOTADB:
        return refuse(file, foreign);
    case SQLITE_CORRUPT:
        return refuse(file, cut_short);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return refuse_for_room(file, why);
    default:
        return refuse(file, format("cannot read this export: %s", why));
    }
}

sqlite3_stmt *query(struct export_file *file, const char *sql)
{
    sqlite3_stmt *rows = NULL;
    if (!file->is_damaged && sqlite3_prepare_v2(file->database, sql, -1, &rows, NULL) != SQLITE_OK)
        report_failure(file);
    return rows;
}

bool next_row(struct export_file *file, sqlite3_stmt *rows)
{
    int result = file->is_damaged ? SQLITE_DONE : sqlite3_step(rows);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        report_failure(file);
    sqlite3_finalize(rows);
    return false;
}

bool step_with(struct export_file *file, sqlite3_stmt *statement, int count, const int64_t *values)
{
    if (file->is_damaged)
        return false;
    sqlite3_reset(statement);
    for (int i = 0; i < count; i++)
        sqlite3_bind_int64(statement, i + 1, values[i]);
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        report_failure(file);
    return result == SQLITE_ROW;
}

int64_t query_number(struct export_file *file, const char *sql)
{
    sqlite3_stmt *rows = query(file, sql);
    if (!next_row(file, rows))
        return 0;
    int64_t number = sqlite3_column_int64(rows, 0);
    sqlite3_finalize(rows);
    return number;
}

bool has_table(const struct export_file *file, const char *table)
{
    return map_get(&file->columns, table);
}

bool has_column(const struct export_file *file, const char *table, const char *column)
{
    return has_table(file, format("%s.%s", table, column));
}

const char *optional_column(const struct export_file *file, const char *table, const char *column)
{
    return has_column(file, table, column) ? column : "NULL";
}

bool require_columns(struct export_file *file, const char *table, const char *columns)
{
    if (!has_table(file, table))
        return false;
    strings names = split(columns, " ");
    each (name, names)
        if (!has_column(file, table, *name))
            refuse(file, format("the table %s has no column %s; with a newer nsys, " EXPORT_AGAIN,
                                table, *name));
    return !file->is_damaged;
}

sqlite3_stmt *query_extra(struct export_file *file, const char *table, const char *columns,
                          const char *order)
{
    strings names = split(columns, ", ");
    each (name, names)
        if (!has_column(file, table, *name))
            return NULL;
    return query(file, format("SELECT %s, NULL FROM %s %s", columns, table, order));
}

/* Names the file to SQLite as immutable, so that it gets no lock and no journal beside it. */
static const char *as_uri(const char *path)
{
    buffer uri = {0};
    append(&uri, "file://");
    for (const char *at = path; *at; at++)
        appendf(&uri, isalnum((unsigned char)*at) || *at == '/' ? "%c" : "%%%02X",
                (unsigned char)*at);
    append(&uri, "?immutable=1");
    return text_of(uri);
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static void open_database(struct export_file *file, const char *path)
{
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(as_uri(path), &file->database, flags, NULL) != SQLITE_OK)
        report_failure(file);
    if (size_of(format("%s-wal", path)))
        refuse(file, "a program is still changing this export; close it there first");
    query_number(file, "PRAGMA trusted_schema = OFF");
    query_number(file, "PRAGMA temp_store = FILE");
    query_number(file, "BEGIN"); /* or each row of a temporary table would be a transaction */
    sqlite3_stmt *rows = query(file, "SELECT t.name, c.name FROM sqlite_master t, "
                                     "pragma_table_info(t.name) c WHERE t.rootpage > 0 "
                                     "AND t.type = 'table'");
    while (next_row(file, rows)) {
        const char *table = (const char *)sqlite3_column_text(rows, 0);
        map_add(&file->columns, intern(table));
        map_add(&file->columns, intern(format("%s.%s", table, sqlite3_column_text(rows, 1))));
    }
    /* SQLite fills a last page that is cut with zeros. */
    if (query_number(file, "PRAGMA page_count") * query_number(file, "PRAGMA page_size") >
        size_of(path))
        refuse(file, cut_short);
    if (!has_column(file, "StringIds", "value"))
        refuse(file, foreign);
}

bool open_export(struct export_file *file)
{
    if (file->database || file->is_damaged)
        return !file->is_damaged;
    const char *path = real_path(file->path);
    if (!path || access(path, R_OK) != 0) {
        refuse(file, format("cannot read this file: %s", strerror(errno)));
    } else if (!is_file(path)) {
        refuse(file, foreign);
    } else if (!is_nsys_report(file->path)) {
        open_database(file, path);
    } else if ((path = export_report(file->path))) {
        file->is_temporary = true;
        open_database(file, path);
        remove_directory(directory_of(path));
    } else {
        file->is_damaged = true;
    }
    return !file->is_damaged;
}

/* One that has lost its name stays open, for the timeline. */
void close_export(struct export_file *file)
{
    if (file->is_temporary)
        return;
    sqlite3_close_v2(file->database);
    file->database = NULL;
}
