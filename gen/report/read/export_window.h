/* The window in each process of Nsight Systems' exports. */
#ifndef REPORT_READ_EXPORT_WINDOW_H
#define REPORT_READ_EXPORT_WINDOW_H

#include "report/read/export_events.h"
#include "report/read/window.h"

/* Finds the window that the exports were captured with or that is asked for, if any. False after an
 * error that leaves nothing to report. */
bool cut_exports(struct profile *profile, const char *path, passages *all);

/* With no window, the passage spans all time. */
struct passage passage_of(struct export_file *file, const struct export_process *process);

/* Whether a range, a mark or a CUDA call begins in the window; or GPU work is launched there. */
bool begins_inside(const struct passage *window, const struct export_event *event);

/* The part of that time which is in the window. */
uint64_t ns_inside(const struct passage *window, int64_t start, int64_t end);

/* The runtime's own range and mark, which only tell of the window. */
bool is_window_marker(const struct export_event *event);

#endif
