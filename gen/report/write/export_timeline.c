/* An export's ranges and GPU work in Chrome's trace event format. It streams. */
#include "base/json.h"
#include "report/read/export.h"
#include "report/read/export_window.h"

#include <inttypes.h>
#include <sys/param.h>

/* Beyond any real process or thread. */
enum { FIRST_OWN_ID = 1 << 24 };

struct track {
    uint64_t tid;
    LIST(int64_t) ends; /* of the slices that are open on it */
};

struct writer {
    FILE *out;
    const char *separator;
    struct map quoted, pids, streams;
    int64_t offset_ns;
    uint64_t pid, own_ids;
    const struct export_file *file;
    size_t processes_in_file;
    struct passage window;
};

static const char *quoted(struct writer *writer, const char *text)
{
    void **slot = map_slot(&writer->quoted, text);
    return *slot = *slot ? *slot : json_dumps(json_string(as_utf8(text)), JSON_ENCODE_ANY);
}

static void write_time(const struct writer *writer, const char *key, int64_t ns)
{
    uint64_t size = (uint64_t)(ns < 0 ? -ns : ns);
    fprintf(writer->out, ",\"%s\":%s%" PRIu64 ".%03" PRIu64, key, ns < 0 ? "-" : "", size / 1000,
            size % 1000);
}

/* All but the closing brace. */
static void start_event(struct writer *writer, char phase, uint64_t tid, int64_t ns,
                        const char *name, const char *category)
{
    fprintf(writer->out,
            "%s{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"name\":%s,\"cat\":%s",
            writer->separator, phase, writer->pid, tid, quoted(writer, name),
            quoted(writer, *category ? category : "nvtx"));
    write_time(writer, "ts", ns + writer->offset_ns);
    writer->separator = ",\n";
}

static void write_name(struct writer *writer, const char *what, uint64_t tid, const char *name)
{
    start_event(writer, 'M', tid, 0, what, "");
    fprintf(writer->out, ",\"args\":{\"name\":%s}}", quoted(writer, name));
}

static struct track *new_track(struct writer *writer, uint64_t tid, const char *name)
{
    struct track *track = NEW(struct track);
    track->tid = tid;
    if (name)
        write_name(writer, "thread_name", tid, name);
    return track;
}

/* A viewer drops slices that overlap without nesting. */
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
    if (range.kind == TRACE_MARK) {
        start_event(writer, 'i', track->tid, event->start, range.label, range.domain);
        fputs(",\"s\":\"t\"", writer->out);
    } else if (range.kind == TRACE_SCOPED && fits(track, event)) {
        start_event(writer, 'X', track->tid, event->start, range.label, range.domain);
        write_time(writer, "dur", event->end - event->start);
    } else {
        start_event(writer, 'b', track->tid, event->start, range.label, range.domain);
        fprintf(writer->out, ",\"id\":\"0x%" PRIx64 "\"", ++writer->own_ids);
        if (event->fields && is_utf8(event->fields))
            fprintf(writer->out, ",\"args\":%s", event->fields);
        fputc('}', writer->out);
        start_event(writer, 'e', track->tid, event->end, range.label, range.domain);
        fprintf(writer->out, ",\"id\":\"0x%" PRIx64 "\"}", writer->own_ids);
        return;
    }
    if (event->fields && is_utf8(event->fields))
        fprintf(writer->out, ",\"args\":%s", event->fields);
    fputc('}', writer->out);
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

static void enter_process(void *data, const struct export_process *process)
{
    struct writer *writer = data;
    writer->window = passage_in(writer->file, writer->processes_in_file++);
    /* Hosts share pids. */
    writer->pid = map_add(&writer->pids, format("%" PRIu64, process->pid))
                      ? process->pid
                      : FIRST_OWN_ID + ++writer->own_ids;
    write_name(writer, "process_name", 0,
               process->rank < 0 ? process->name
                                 : format("rank %" PRId32 ": %s", process->rank, process->name));
}

static void leave_process(void *writer)
{
    ((struct writer *)writer)->streams = (struct map){0};
}

void print_export_timeline(FILE *out, const struct profile *profile)
{
    struct writer writer = {.out = out, .separator = "\n"};
    int64_t first = INT64_MAX;
    each (file, profile->exports) {
        int64_t start = capture_start(*file);
        first = start && start < first ? start : first;
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    each (file, profile->exports) {
        int64_t start = capture_start(*file);
        writer.offset_ns = start > first ? start - first : 0;
        writer.file = *file;
        writer.processes_in_file = 0;
        read_events(*file,
                    (struct export_listener){enter_process, write_range, write_work, leave_process,
                                             .wants_fields = true},
                    &writer);
    }
    fputs("\n]}\n", out);
}
