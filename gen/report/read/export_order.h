/* Puts the events of an export in the order that a listener expects. */
#ifndef REPORT_READ_EXPORT_ORDER_H
#define REPORT_READ_EXPORT_ORDER_H

#include "base/sorter.h"
#include "report/read/export_listener.h"

/* This is an event as it is sorted. Of those at one time, the kinds come in this order. */
struct export_record {
    enum record_kind { RECORD_RANGE, RECORD_WORK, RECORD_CALL } kind;
    uint8_t range_kind;
    bool is_unclosed, ends_elsewhere, is_copy, is_graph;
    struct export_process *process;
    struct export_thread *thread;
    int64_t start, end;
    int64_t time;        /* the start, or of GPU work that of its launch call */
    int64_t correlation; /* which GPU work shares with that call; or 0 */
    int64_t row;         /* in its table */
    uint64_t number;     /* the bytes of a range, or the stream of GPU work */
    const char *name, *category;
    const char *place; /* the domain of a range, or the device of GPU work */
};

struct export_order {
    struct export_listener listener;
    void *data;
    sqlite3_stmt *fields; /* which gives a range's payload from its row; may be null */
    struct sorter by_correlation, by_execution, by_time;
};

struct export_order start_order(struct export_listener listener, void *data);

/* A call that has no name only tells where work was launched. */
void add_record(struct export_order *order, const struct export_record *record);

/* Passes all events to the listener, unless the file is damaged, and frees the order. */
void pass_on(struct export_order *order, struct export_file *file);

#endif
