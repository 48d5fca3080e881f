/* A process's file, one record at a time. Nothing in it is trusted. */
#ifndef REPORT_READ_RECORDS_H
#define REPORT_READ_RECORDS_H

#include "base/text.h"
#include "record/trace_format.h"

#include <stdio.h>

/* Whether a file's process still runs, and if so whether /proc shows it here under its pid. */
enum liveness { NOT_RUNNING, RUNNING_IN_SIGHT, RUNNING_OUT_OF_SIGHT };

struct process_file {
    const char *path;
    struct trace_header header;
    bool is_blank; /* the disk was full, or the process died making it */
    uint64_t size;
    struct cut *cut; /* null unless only a window of it is read */
    enum liveness liveness;
};

typedef LIST(struct process_file) process_files;

/* Gives the processes' files by rank, and then by start. It reports and sets aside those that
 * cannot be read. */
process_files find_processes(const char *directory, process_files *unreadable);

/* Such a function takes one record, and returns false if that is damaged. */
typedef bool record_function(void *data, const struct trace_record *record, uint64_t offset);

/* Passes on the timeline's records or all the others. False where the file is damaged or cut short;
 * what came before has been passed on. */
bool read_records(const struct process_file *file, bool of_timeline, record_function *take,
                  void *data);

/* The strings after a record's fixed part, as UTF-8 in the arena. False if the record ends first.
 */
bool read_strings(const struct trace_record *record, size_t fixed_size, const char **found,
                  size_t count);

uint64_t to_ns(const struct trace_header *header, uint64_t ticks);

/* What the reader has made of the records, by their offsets. They are added in order. */
typedef LIST(struct by_offset {
    uint64_t offset;
    void *value;
}) offset_table;

void *find_by_offset(offset_table table, uint64_t offset);

#endif
