/* An export's ranges and GPU work as Chrome's events. It streams. */
#include "report/read/export.h"
#include "report/read/export_window.h"
#include "report/write/chrome_events.h"

#include <inttypes.h>
#include <sys/param.h>

/* Beyond any real process or thread. */
enum { FIRST_OWN_ID = 1 << 24 };

struct track {
    uint64_t tid;
    LIST(int64_t) ends; /* of the slices that are open on it */
};

struct writer {
    struct chrome chrome;
    struct map names, streams;
    int64_t start_ns;  /* of this file's capture, after that of the first to start */
    int64_t offset_ns; /* from the time of one of its events to the timeline's */
    uint64_t own_ids;
    struct export_file *file;
    struct passage window;
};

/* An export's texts are interned, so their addresses stand for them. */
static const char *names_of(struct writer *writer, struct range range)
{
    void **slot = map_slot_by_numbers(&writer->names, "%p %p", (const void *)range.label,
                                      (const void *)range.domain);
    return *slot = *slot ? *slot : (void *)chrome_names(range.label, range.domain);
}

static void print_object(FILE *out, const char *fields, size_t size)
{
    fputs_unlocked(",\"args\":", out);
    fwrite_unlocked(fields, 1, size, out);
}

static struct track *new_track(struct writer *writer, uint64_t tid, const char *name)
{
    struct track *track = NEW(struct track);
    track->tid = tid;
    if (name)
        name_chrome_thread(&writer->chrome, tid, name);
    return track;
}

/* Tells whether the event nests in the slices that are open, and if so makes it one of them. */
static bool fits(struct track *track, const struct export_event *event)
{
    while (track->ends.count && track->ends.items[track->ends.count - 1] <= event->start)
        track->ends.count--;
    if (track->ends.count && track->ends.items[track->ends.count - 1] < event->end)
        return false;
    push(&track->ends, event->end);
    return true;
}

static void write_event(struct writer *writer, struct track *track,
                        const struct export_event *event, struct range range)
{
    struct chrome_event written = {
        names_of(writer, range), track->tid, event->start + writer->offset_ns, event->fields,
        event->fields && is_utf8(event->fields) ? strlen(event->fields) : 0};
    int64_t end_ns = event->end + writer->offset_ns;
    if (range.kind == TRACE_MARK)
        write_instant(&writer->chrome, &written);
    else if (range.kind == TRACE_SCOPED && fits(track, event))
        write_slice(&writer->chrome, &written, end_ns);
    else
        write_span(&writer->chrome, &written, end_ns, ++writer->own_ids);
}

static void write_range(void *data, const struct export_event *whole)
{
    struct writer *writer = data;
    const struct passage *window = &writer->window;
    if (is_window_marker(whole) ||
        !(begins_inside(window, whole) || ns_inside(window, whole->start, whole->end)))
        return;
    struct export_event part = *whole, *event = &part;
    part.start = MAX(part.start, window->from_ns);
    part.end = MIN(part.end, window->to_ns);
    struct export_thread *thread = event->thread;
    thread->data = thread->data ? thread->data : new_track(writer, thread->tid, thread->name);
    write_event(writer, thread->data, event, event->range);
}

/* Each stream has a track. Its work comes in the order of the launches, and a graph's nodes in
 * none, so only what starts after all before it has ended is sure to overlap nothing. */
static void write_work(void *data, const struct export_event *event)
{
    struct writer *writer = data;
    if (!begins_inside(&writer->window, event))
        return;
    char name[96];
    snprintf(name, sizeof name, "%s, stream %" PRIu64, event->device, event->stream);
    void **slot = map_slot(&writer->streams, intern(name));
    struct track *track = *slot =
        *slot ? *slot : new_track(writer, FIRST_OWN_ID + writer->streams.count, intern(name));
    bool is_next = !track->ends.count || track->ends.items[0] <= event->start;
    write_event(writer, track, event,
                (struct range){.domain = "gpu",
                               .label = event->work,
                               .kind = is_next ? TRACE_SCOPED : TRACE_UNIQUE});
}

static void enter_process(void *data, struct export_process *process)
{
    struct writer *writer = data;
    writer->window = passage_of(writer->file, process);
    begin_chrome_process(&writer->chrome,
                         (struct chrome_process){process->pid, FIRST_OWN_ID + ++writer->own_ids,
                                                 process->rank, process->name, writer->start_ns});
}

static void leave_process(void *writer)
{
    ((struct writer *)writer)->streams = (struct map){0};
}

void print_export_timeline(FILE *out, const struct profile *profile)
{
    struct writer writer = {.chrome = begin_chrome(out, print_object)};
    int64_t first = INT64_MAX;
    each (file, profile->exports) {
        int64_t start = capture_start(*file).unix_ns;
        first = start && start < first ? start : first;
    }
    each (file, profile->exports) {
        struct capture_start start = capture_start(*file);
        writer.start_ns = start.unix_ns > first ? start.unix_ns - first : 0;
        writer.offset_ns = writer.start_ns - start.event_ns;
        writer.file = *file;
        read_events(*file,
                    (struct export_listener){enter_process, write_range, write_work, leave_process,
                                             .wants_fields = true},
                    &writer);
    }
    end_chrome(&writer.chrome);
}
