/* A process's timeline, cut to its window. */
#ifndef REPORT_READ_WINDOW_TIMELINE_H
#define REPORT_READ_WINDOW_TIMELINE_H

#include "report/read/timeline.h"
#include "report/read/window_cut.h"

/* As read_timeline. With a window, the ranges that are open at its start begin there, and the
 * unique ones that are open at its end stop there. Scoped ones are then left open. */
bool read_cut_timeline(const struct process_file *file, event_function *take, void *data);

#endif
