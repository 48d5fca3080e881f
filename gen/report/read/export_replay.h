/* Plays the events of exports into a profile, one process at a time. */
#ifndef REPORT_READ_EXPORT_REPLAY_H
#define REPORT_READ_EXPORT_REPLAY_H

#include "report/read/export_busy.h"
#include "report/read/export_memory.h"
#include "report/read/export_tallies.h"

/* The caller sets the profile and zeroes the rest. */
struct export_reader {
    struct profile *profile;
    struct export_file *file;
    struct map thread_names, commands;
    strings command;
    uint64_t unlaunched, captured_ns;
    struct tallies tallies;
    struct busy_times busy;

    struct process *process; /* that is being read, */
    int32_t rank;            /* with its rank */
    LIST(struct thread *) threads;
    struct memory memory;
};

/* Adds the file's events. Until the wall time is known, `outside_ns` holds the time inside ranges.
 */
struct capture replay_export(struct export_reader *reader, struct export_file *file);

#endif
