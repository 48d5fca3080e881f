/* The functions that the runtime calls directly, for what NVTX cannot say. */
#include "core/recorder.h"
#include "costs.h"
#include "events.h"
#include "file.h"
#include "sampling.h"
#include "timeline.h"

static bool has_timeline(void)
{
    return timeline_wanted;
}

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

static int depth_in(const void *domain, const char *label)
{
    return event_depth(domain, label);
}

__attribute__((visibility("default"))) const struct nvgen_services nvgen_record_services = {
    sampling_pop,  has_timeline, costs_spend,     costs_measure,
    costs_set_way, note_hidden,  note_unreturned, depth_in};
