/* A profile that holds only a window of its run, whichever way that was cut. */
#ifndef REPORT_READ_WINDOW_H
#define REPORT_READ_WINDOW_H

#include "report/read/profile.h"
#include "run/window.h"

/* How the window went in one process. */
struct passage {
    uint64_t calls; /* of the label */
    bool has_opened, has_closed;
    int32_t rank;
    int64_t from_ns, to_ns; /* on a clock that the rank's processes share */
};

typedef LIST(struct passage) passages;

/* A recording that holds only `recorded` cannot give another window. False after that error. */
bool accepts_window(const char *path, struct window_option recorded, struct window_option asked);

bool has_opened(passages all);

/* False, after an error, if the window opened in no process. */
bool require_opened(struct window_option window, passages all);

/* The longest time for which any rank had the window open in some process. */
uint64_t window_ns(passages all);

/* Just before profile_finish: removes what has nothing in the window, and adds the notes. */
void finish_window(struct profile *profile, passages all);

#endif
