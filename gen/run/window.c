#include "run/window.h"

#include "base/diagnostics.h"
#include "base/text.h"

#include <inttypes.h>

struct window_option parse_window(const char *text)
{
    return window_parse(text ? copy(text) : NULL);
}

const char *window_text(struct window_option window)
{
    return format("%s:%" PRIu64 "-%s", window.label, window.first,
                  window.last ? format("%" PRIu64, window.last) : "");
}

void report_unopened(struct window_option window, uint64_t most_calls)
{
    error("the window never opened: '%s' had %s, and the window starts at call %" PRIu64 "; %s",
          printable(window.label), counted(most_calls, "call"), window.first,
          most_calls ? "choose an earlier one, counting in one process"
                     : "give a label as 'nvgen report' shows it");
}
