/* A process's timeline, one event at a time. */
#ifndef REPORT_READ_TIMELINE_H
#define REPORT_READ_TIMELINE_H

#include "report/read/records.h"

struct timeline_event {
    enum trace_event_type type;
    uint32_t thread;
    uint64_t ticks, word;
    uint64_t subject; /* the offset of its node or space */
    const char *fields;
    size_t fields_size;
    uint64_t offset; /* of the record that holds it */
};

/* False to stop. */
typedef bool event_function(void *data, const struct timeline_event *event);

/* Each thread's events come in that thread's order. False if the timeline is damaged, or `take` has
 * stopped it. */
bool read_timeline(const struct process_file *file, event_function *take, void *data);

#endif
