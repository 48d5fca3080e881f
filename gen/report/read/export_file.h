/* An Nsight Systems export as a database that is only read, and that nothing in is trusted. */
#ifndef REPORT_READ_EXPORT_FILE_H
#define REPORT_READ_EXPORT_FILE_H

#include "base/map.h"
#include "base/text.h"

#include <sqlite3.h>

struct export_file {
    const char *path; /* of the export, or of the report that nsys makes one from */
    int32_t rank;     /* that 'nvgen run --gpu' gave it in a parallel job, or -1 */
    bool is_damaged;  /* which has been reported; nothing more is read */
    bool is_temporary;
    sqlite3 *database;
    struct map columns;  /* "TABLE" and "TABLE.column" */
    bool is_cut;         /* to a window, */
    struct map passages; /* which went so in each of its processes */
};

/* Opens the database, and returns false after an error. */
bool open_export(struct export_file *file);
void close_export(struct export_file *file);

/* Reports that a temporary file could not be written, and marks the export as damaged. */
void refuse_for_room(struct export_file *file, const char *why);

/* Tables with no rows are left out, and columns come and go with nsys's versions. */
bool has_table(const struct export_file *file, const char *table);
bool has_column(const struct export_file *file, const char *table, const char *column);

/* The column's name, or "NULL". */
const char *optional_column(const struct export_file *file, const char *table, const char *column);

/* Returns false if there is no such table. A table that lacks any of these columns is an error. */
bool require_columns(struct export_file *file, const char *table, const char *columns);

/* Prepares a statement, or gives null after an error. */
sqlite3_stmt *query(struct export_file *file, const char *sql);

/* Queries a table, or gives null unless it has these columns: a report does without them. */
sqlite3_stmt *query_extra(struct export_file *file, const char *table, const char *columns,
                          const char *order);

/* Steps to the next row. After the last row, or an error, the statement is gone. */
bool next_row(struct export_file *file, sqlite3_stmt *rows);

/* Runs a statement anew with these parameters, and returns whether it gave a row. It is kept. */
bool step_with(struct export_file *file, sqlite3_stmt *statement, int count, const int64_t *values);

/* The first value that it gives, or 0. */
int64_t query_number(struct export_file *file, const char *sql);

#endif
