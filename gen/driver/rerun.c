#include "driver/rerun.h"

#include "base/files.h"
#include "driver/facts.h"
#include "driver/resolve.h"
#include "emit/manifest.h"
#include "emit/mirror.h"
#include "emit/stage.h"
#include "host/cache.h"
#include "host/lock.h"

extern const struct shape *const shape_of_overlay_record;

static const char *generate(requests wanted, const char *output, struct dependencies *seen)
{
    jobs list = {0};
    if (!prepare_jobs(wanted, &list) || !have_wrappers(list) || !write_jobs(list, output, seen))
        return NULL;
    buffer summary = {0};
    each (job, list)
        appendf(&summary, "%s\n", output_summary(job->plan));
    return text_of(summary);
}

static const char *generate_and_record(requests wanted, const char *output, const char *cache)
{
    struct dependencies seen = {0};
    hold_diagnostics();
    struct overlay_record record = {.summary = generate(wanted, output, &seen)};
    diagnostics messages = end_hold();
    report_diagnostics(messages);
    each (message, messages) /* an edited copy is news only once */
        if (!message->place.file || !is_under(message->place.file, copy_path(output, "/")))
            push(&record.messages, *message);
    if (record.summary && add_dependencies_of_parses(&seen))
        store_record(cache, shape_of_overlay_record, &record, seen);
    return record.summary;
}

const char *update_output(requests wanted)
{
    const struct request *first = &wanted.items[0]->request;
    const char *cache =
        first->mode == MODE_OVERLAY ? cache_directory(key_of_requests(wanted)) : NULL;
    if (!lock_cache(cache))
        return generate(wanted, first->output, &(struct dependencies){0});
    const struct overlay_record *record = recall_record(cache);
    if (record) {
        remove_dead_stages(first->output);
        report_diagnostics(record->messages);
    }
    const char *summary =
        record ? record->summary : generate_and_record(wanted, first->output, cache);
    release_lock();
    return summary;
}
