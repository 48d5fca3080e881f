/* When each process of an export had an operation running on some device. */
#ifndef REPORT_READ_EXPORT_BUSY_H
#define REPORT_READ_EXPORT_BUSY_H

#include "report/read/export_file.h"

/* A stretch of time that operations cover without a gap, and all that they covered before it. */
struct stretch {
    int64_t start, end;
    uint64_t before_ns;
};

/* Stretches are stored a block at a time. */
struct stretches {
    struct stretch items[32];
    size_t count;
};

/* This is what stays in memory of one process. It is zeroed at first. */
struct busy_process {
    int64_t number; /* from 1; or 0 while the process has had no operation */
    int64_t first_start, last_end;
    struct stretches latest;
};

struct busy_times {
    struct export_file *file;
    sqlite3_stmt *insert, *select;
    int64_t processes;

    /* The block that was last looked up tells of all times from `from` to its end. */
    const struct busy_process *process;
    int64_t from;
    struct stretches found;
};

/* A process's operations must come in the order of their starts, and all before any question. */
void add_busy_time(struct busy_times *times, struct busy_process *process, int64_t start,
                   int64_t end);

/* Gives the time between the two in which no operation of the process ran. */
uint64_t idle_ns_between(struct busy_times *times, const struct busy_process *process,
                         int64_t start, int64_t end);

void forget_busy_times(struct busy_times *times);

#endif
