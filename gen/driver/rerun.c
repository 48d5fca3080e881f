#include "driver/rerun.h"

#include "base/files.h"
#include "driver/facts.h"
#include "driver/key.h"
#include "emit/manifest.h"
#include "emit/mirror.h"
#include "emit/search.h"
#include "emit/stage.h"
#include "host/cache.h"
#include "host/lock.h"

static json_t *messages;
static const char *copies;

static bool keep_message(enum severity severity, struct place place, const char *text)
{
    if (place.file && is_under(place.file, copies))
        return false; /* an edited copy is news only once */
    json_t *message = add_object(messages);
    put_number(message, "severity", severity);
    put_text(message, "file", place.file);
    put_number(message, "line", place.line);
    put_number(message, "column", place.column);
    put_text(message, "text", text);
    return false;
}

static unsigned number_in(const json_t *object, const char *key)
{
    return (unsigned)json_integer_value(json_object_get(object, key));
}

static void repeat_messages(const json_t *record)
{
    const json_t *message;
    size_t index;
    json_array_foreach (json_object_get(record, "messages"), index, message)
        diagnose(number_in(message, "severity") == NOTE ? NOTE : WARNING,
                 (struct place){get_text(message, "file"), number_in(message, "line"),
                                number_in(message, "column")},
                 "%s", get_text(message, "text") ? get_text(message, "text") : "");
}

/* A header that appears in one of these may be found in place of another, or of none. */
static strings searched_directories(const struct job *job)
{
    const struct unit *unit = job->plan->unit;
    strings names = STRINGS(".");
    push_all(&names, unit->sought_headers);
    each (inclusion, unit->inclusions)
        push(&names, inclusion->name);
    strings found = directories_searched(unit, names);
    each (source, unit->sources)
        push(&found, directory_of((*source)->path));
    push_all(&found, job->output.directories);
    return found;
}

static const char *generate(option_sets libraries, struct cache cache)
{
    const struct job_options *options = libraries.items;
    json_t *record = json_object();
    messages = put_array(record, "messages");
    copies = copy_path(output_directory(options), "/");
    watch_diagnostics(keep_message);
    if (cache.directory)
        keep_facts();
    jobs list = prepare_jobs(libraries);
    remove_old_facts();
    struct written written = write_jobs(list, output_directory(options));
    watch_diagnostics(NULL);

    buffer summary = {0};
    each (job, list) {
        appendf(&summary, "%s\n", output_summary(job->plan));
        if (cache.directory)
            push_all(&written.inputs, searched_directories(job));
    }
    put_text(record, "summary", text_of(summary));
    cache_store(cache, record, written.inputs, written.outputs);
    return text_of(summary);
}

const char *update_output(option_sets libraries)
{
    const struct job_options *options = libraries.items;
    struct cache cache =
        options->mode == MODE_OVERLAY ? cache_open(key_as_spelt(libraries)) : (struct cache){0};
    cache_lock(&cache);
    const json_t *record = cache_load(cache);
    const char *summary = get_text(record, "summary");
    if (summary) {
        remove_dead_stages(output_directory(options));
        repeat_messages(record);
    } else {
        summary = generate(libraries, cache);
    }
    release_lock();
    return summary;
}
