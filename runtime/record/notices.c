#include "core/notices.h"

#include "events.h"
#include "file.h"

/* The file is made for this, since the level may have hidden every range. */
static void note_hidden(void)
{
    int saved;
    file_set_flag(TRACE_LEVEL_HID_RANGES);
    if (events_started() && event_aside_begin(&saved)) {
        file_start();
        event_aside_end(saved);
    }
}

static void note_unreturned(const void *domain, const char *label, bool was_left)
{
    if (events_started())
        event_unreturned(domain, label, was_left);
}

__attribute__((visibility("default")))
const struct nvgen_notices nvgen_record_notices = {note_hidden, note_unreturned};
