/* The value of --window, and the error for a window that never opened. */
#ifndef RUN_WINDOW_H
#define RUN_WINDOW_H

#include "core/window_option.h"

/* The label is null if the text is null, or no LABEL:FIRST-LAST. */
struct window_option parse_window(const char *text);
const char *window_text(struct window_option window);

/* `most_calls` is of any one process. */
void report_unopened(struct window_option window, uint64_t most_calls);

#endif
