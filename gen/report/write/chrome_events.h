/* Writes Chrome's trace event format, for traces and exports alike. No event stays in memory. */
#ifndef REPORT_WRITE_CHROME_EVENTS_H
#define REPORT_WRITE_CHROME_EVENTS_H

#include "base/map.h"

#include <stdint.h>
#include <stdio.h>

/* Such a function prints an event's fields as its member "args", with the comma before it. */
typedef void args_function(FILE *out, const char *fields, size_t size);

struct chrome {
    FILE *out;
    args_function *print_args;
    const char *separator;
    struct map pids;
    uint64_t pid; /* of the process that is being written */
    int64_t process_ns;
};

struct chrome_event {
    const char *names; /* from chrome_names */
    uint64_t tid;
    int64_t ns;
    const char *fields;
    size_t fields_size; /* 0 if it has none */
};

struct chrome begin_chrome(FILE *out, args_function *print_args);
void end_chrome(const struct chrome *chrome);

/* Gives a label and its domain as the members "name" and "cat", for the caller to keep. */
const char *chrome_names(const char *label, const char *domain);

struct chrome_process {
    uint64_t pid, spare_pid; /* the second is for a pid that an earlier process has */
    int32_t rank;            /* or -1 */
    const char *name;
    int64_t start_ns;
};

/* The events that follow are this process's. */
void begin_chrome_process(struct chrome *chrome, struct chrome_process process);
void name_chrome_thread(struct chrome *chrome, uint64_t tid, const char *name);

/* A viewer drops slices that overlap on one thread without nesting. */
void write_slice(struct chrome *chrome, const struct chrome_event *event, int64_t end_ns);

/* A span gets a track of its own. Its two ends have an id that is unique in the process. */
void write_span_start(struct chrome *chrome, const struct chrome_event *event, uint64_t id);
void write_span_end(struct chrome *chrome, const struct chrome_event *event, uint64_t id);
void write_span(struct chrome *chrome, const struct chrome_event *event, int64_t end_ns,
                uint64_t id);

void write_instant(struct chrome *chrome, const struct chrome_event *event);
void write_level(struct chrome *chrome, const struct chrome_event *event, uint64_t bytes);

#endif
