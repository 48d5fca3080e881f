/* An export's tables are in no order, and may be larger than memory. Each is read once, and its
 * rows are sorted in temporary files. The first sort brings each GPU operation together with the
 * call that launched it. The second gives the operations as the devices ran them, and the third
 * gives everything as each process's threads saw it. */
#include "report/read/export_order.h"

#define RETURN_UNLESS_EQUAL(a, b)                                                                  \
    if ((a) != (b))                                                                                \
    return (a) < (b) ? -1 : 1

/* An id is unique only in its process. A runtime call shares it with the driver's call inside. */
static int by_correlation(const void *first, const void *second)
{
    const struct export_record *a = first, *b = second;
    RETURN_UNLESS_EQUAL(a->correlation, b->correlation);
    RETURN_UNLESS_EQUAL(a->process->id, b->process->id);
    RETURN_UNLESS_EQUAL(b->kind, a->kind);
    RETURN_UNLESS_EQUAL(a->is_graph, b->is_graph);
    RETURN_UNLESS_EQUAL(a->start, b->start);
    RETURN_UNLESS_EQUAL(a->row, b->row);
    return 0;
}

static int by_execution(const void *first, const void *second)
{
    const struct export_record *a = first, *b = second;
    RETURN_UNLESS_EQUAL(a->start, b->start);
    return 0;
}

/* Of those that start at once the outer comes first, and one that never ended is the outermost. */
static int by_time(const void *first, const void *second)
{
    const struct export_record *a = first, *b = second;
    RETURN_UNLESS_EQUAL(a->process->id, b->process->id);
    RETURN_UNLESS_EQUAL(a->time, b->time);
    RETURN_UNLESS_EQUAL(a->kind, b->kind);
    RETURN_UNLESS_EQUAL(b->is_unclosed, a->is_unclosed);
    RETURN_UNLESS_EQUAL(b->end, a->end);
    RETURN_UNLESS_EQUAL(a->row, b->row);
    return 0;
}

struct export_order start_order(struct export_listener listener, void *data)
{
    size_t size = sizeof(struct export_record);
    return (struct export_order){
        listener, data, .by_correlation = {size, .compare = by_correlation},
        .by_execution = {size, .compare = by_execution}, .by_time = {size, .compare = by_time}};
}

void add_record(struct export_order *order, const struct export_record *record)
{
    if (record->kind == RECORD_WORK || record->correlation)
        sorter_add(&order->by_correlation, record);
    if (record->kind == RECORD_RANGE || (record->kind == RECORD_CALL && record->name))
        sorter_add(&order->by_time, record);
}

/* A graph counts by its nodes, or else as a whole. */
static void find_launches(struct export_order *order)
{
    struct export_record first = {0}; /* of those with the present id */
    bool has_nodes = false;
    for (struct export_record *record; (record = sorter_next(&order->by_correlation));) {
        if (!record->correlation || record->correlation != first.correlation ||
            record->process != first.process) {
            first = *record;
            has_nodes = false;
        }
        if (record->kind != RECORD_WORK || (record->is_graph && has_nodes))
            continue;
        has_nodes = !record->is_graph;
        record->thread = first.thread;
        record->time = first.thread ? first.start : INT64_MIN;
        sorter_add(&order->by_time, record);
        if (order->listener.execution)
            sorter_add(&order->by_execution, record);
    }
}

static struct export_event event_of(const struct export_record *record)
{
    struct export_event event = {record->process, record->thread, record->start,
                                 .end = record->end};
    if (record->kind == RECORD_RANGE) {
        event.range.domain = record->place;
        event.range.label = record->name;
        event.range.category = record->category;
        event.range.kind = record->range_kind;
        event.is_unclosed = record->is_unclosed;
        event.ends_elsewhere = record->ends_elsewhere;
        event.bytes = record->number;
    } else if (record->kind == RECORD_WORK) {
        event.work = record->name;
        event.device = record->place;
        event.launched = record->thread ? record->time : 0;
        event.stream = record->number;
        event.is_copy = record->is_copy;
    } else {
        event.call = record->name;
    }
    return event;
}

static void pass_processes(struct export_order *order, struct export_file *file)
{
    struct export_listener listener = order->listener;
    struct export_process *process = NULL;
    for (const struct export_record *record; (record = sorter_next(&order->by_time));) {
        if (process != record->process) {
            if (process)
                listener.leave(order->data);
            process = record->process;
            listener.enter(order->data, process);
        }
        struct export_event event = event_of(record);
        if (record->kind == RECORD_RANGE && order->fields &&
            step_with(file, order->fields, 1, &record->row))
            event.fields = (const char *)sqlite3_column_text(order->fields, 0);
        (event.work   ? listener.work
         : event.call ? listener.call
                      : listener.range)(order->data, &event);
    }
    if (process)
        listener.leave(order->data);
}

static void finish(struct sorter *sorter, struct export_file *file)
{
    int error = sorter_finish(sorter);
    if (error)
        refuse_for_room(file, strerror(error));
}

void pass_on(struct export_order *order, struct export_file *file)
{
    if (!file->is_damaged)
        find_launches(order);
    finish(&order->by_correlation, file);
    for (const struct export_record *record;
         !file->is_damaged && (record = sorter_next(&order->by_execution));) {
        struct export_event event = event_of(record);
        order->listener.execution(order->data, &event);
    }
    finish(&order->by_execution, file);
    if (!file->is_damaged)
        pass_processes(order, file);
    finish(&order->by_time, file);
    sqlite3_finalize(order->fields);
}
