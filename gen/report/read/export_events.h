/* An Nsight Systems export, one event at a time. Only this module knows its tables. */
#ifndef REPORT_READ_EXPORT_EVENTS_H
#define REPORT_READ_EXPORT_EVENTS_H

#include "report/read/counters.h"
#include "report/read/export_clock.h"
#include "report/read/export_listener.h"

/* Passes the file's events to the listener. After an error, the file is marked as damaged, and what
 * came before has been passed on. */
struct capture read_events(struct export_file *file, struct export_listener listener, void *data);

/* Counts the labels of all ranges and marks, which nsys writes in the order of each thread's time.
 */
void count_labels(struct export_file *file, struct label_counters *counters);

/* The text of a mark that matches the glob and is not registered; or null. */
const char *find_mark(struct export_file *file, const char *glob);

#endif
