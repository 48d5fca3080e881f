/* What the readers of an export's tables share: their names, and the values in their rows. */
#ifndef REPORT_READ_EXPORT_TABLES_H
#define REPORT_READ_EXPORT_TABLES_H

#include "report/read/export_file.h"

#define NVTX "NVTX_EVENTS"
#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define CALLS CUPTI "RUNTIME" /* the driver's too */

/* nsys's values of eventType, and then one of our own for each table of GPU work. */
enum type {
    CATEGORY = 33,
    MARK = 34,
    THREAD_NAME = 39,
    PUSH_POP = 59,
    START_END = 60,
    DOMAIN_NAME = 75,
    KERNEL = 1000,
    COPY,
    MEMSET,
    GRAPH
};

static inline int64_t number_in(sqlite3_stmt *row, int column)
{
    return sqlite3_column_int64(row, column);
}

static inline bool is_null(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

/* No sum or difference of two overflows. */
static inline int64_t time_in(sqlite3_stmt *row, int column)
{
    int64_t ns = number_in(row, column), most = INT64_MAX / 4;
    return ns > most ? most : ns < -most ? -most : ns;
}

#endif
