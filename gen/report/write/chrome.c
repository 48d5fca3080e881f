/* A trace's timeline as Chrome's events. It streams: no event takes memory for good. */
#include "base/diagnostics.h"
#include "report/read/export.h"
#include "report/read/fields.h"
#include "report/read/progress.h"
#include "report/read/window_timeline.h"
#include "report/write/chrome_events.h"
#include "report/write/formats.h"

#include <unistd.h>

/* A node or a space. */
struct subject {
    const char *names; /* "name" and "cat", as JSON */
    bool is_open;      /* a scoped node has one call at a time */
    uint64_t since;
    uint32_t thread;
    buffer fields;
};

struct writer {
    struct chrome chrome;
    uint64_t first_unix_ns, bytes_before, all_bytes, shown_offset;
    bool shows_progress;

    const struct trace_header *header; /* of the process that is being written */
    uint64_t last_ticks, crossings;
    offset_table subjects;
};

static int64_t time_of(const struct writer *writer, uint64_t ticks)
{
    const struct trace_header *header = writer->header;
    return (int64_t)(header->start_unix_ns - writer->first_unix_ns +
                     to_ns(header, ticks > header->start_ticks ? ticks - header->start_ticks : 0));
}

/* A range that overlaps another without nesting is written as a span. */
static void write_call(struct writer *writer, struct subject *subject, uint64_t ticks, bool crosses)
{
    if (!subject->is_open)
        return;
    subject->is_open = false;
    struct chrome_event call = {subject->names, subject->thread, time_of(writer, subject->since),
                                subject->fields.items, subject->fields.count};
    int64_t end_ns = time_of(writer, ticks > subject->since ? ticks : subject->since);
    if (crosses)
        write_span(&writer->chrome, &call, end_ns, ++writer->crossings);
    else
        write_slice(&writer->chrome, &call, end_ns);
}

/* Writes an event that needs no other to complete it. */
static void write_single(struct writer *writer, const struct subject *subject,
                         const struct timeline_event *event)
{
    struct chrome_event single = {subject->names, event->thread, time_of(writer, event->ticks),
                                  event->fields, event->fields_size};
    if (event->type == TRACE_INSTANT)
        write_instant(&writer->chrome, &single);
    else if (event->type == TRACE_START)
        write_span_start(&writer->chrome, &single, event->word);
    else if (event->type == TRACE_END)
        write_span_end(&writer->chrome, &single, event->word);
    else if (event->type == TRACE_LEVEL)
        write_level(&writer->chrome, &single, event->word);
}

static void move_call(struct subject *to, struct subject *from)
{
    if (!from)
        return;
    struct subject idle = *to;
    *to = *from;
    *from = idle;
}

static void write_event(struct writer *writer, struct subject *subject,
                        const struct timeline_event *event)
{
    const char *fields = event->fields;
    size_t size = event->fields_size;
    switch (event->type) {
    case TRACE_PUSH:
        subject->fields.count = 0;
        *subject =
            (struct subject){subject->names, true, event->ticks, event->thread, subject->fields};
        if (size)
            append_bytes(&subject->fields, fields, size);
        return;
    case TRACE_POP:
    case TRACE_POP_CROSSING:
        if (size)
            append_bytes(&subject->fields, fields, size);
        write_call(writer, subject, event->ticks, event->type == TRACE_POP_CROSSING);
        return;
    case TRACE_MOVE:
        move_call(subject, find_by_offset(writer->subjects, event->word));
        return;
    default:
        write_single(writer, subject, event);
    }
}

static bool take_event(void *data, const struct timeline_event *event)
{
    struct writer *writer = data;
    struct subject *subject = find_by_offset(writer->subjects, event->subject);
    if (subject)
        write_event(writer, subject, event);
    writer->last_ticks = event->ticks > writer->last_ticks ? event->ticks : writer->last_ticks;
    if (writer->shows_progress && event->offset != writer->shown_offset)
        show_progress("writing the timeline", writer->bytes_before + event->offset,
                      writer->all_bytes);
    writer->shown_offset = event->offset;
    return !ferror_unlocked(writer->chrome.out);
}

static bool read_subject(void *data, const struct trace_record *record, uint64_t offset)
{
    struct writer *writer = data;
    const char *text[2];
    size_t size = record->type == TRACE_NODE     ? sizeof(struct trace_node)
                  : record->type == TRACE_SPACE  ? sizeof(struct trace_space)
                  : record->type == TRACE_THREAD ? sizeof(struct trace_name)
                                                 : 0;
    if (!size || !read_strings(record, size, text, COUNT(text)))
        return true;
    if (record->type == TRACE_THREAD) {
        name_chrome_thread(&writer->chrome, ((const struct trace_name *)record)->number, text[1]);
        return true;
    }
    struct subject *subject = NEW(struct subject);
    subject->names = chrome_names(text[1], text[0]);
    push(&writer->subjects, {offset, subject});
    return true;
}

static void write_process(struct writer *writer, const struct process_file *file,
                          uint64_t spare_pid)
{
    const struct trace_header *header = writer->header = &file->header;
    writer->last_ticks = header->exit_ticks;
    writer->subjects.count = 0;
    begin_chrome_process(&writer->chrome,
                         (struct chrome_process){header->pid, spare_pid, header->rank,
                                                 format("%s on %s", header->command, header->host),
                                                 time_of(writer, 0)});
    /* read_profile has reported what is wrong with the other records. */
    bool sound = read_records(file, false, read_subject, writer);
    if (!read_cut_timeline(file, take_event, writer) && sound && !ferror(writer->chrome.out))
        error_at((struct place){.file = file->path},
                 "this file's timeline is damaged; only its first part is written");
    each (subject, writer->subjects)
        write_call(writer, subject->value, writer->last_ticks, false);
    writer->bytes_before += file->size;
}

static bool has_events(const struct process_file *file)
{
    return !file->is_blank && (!file->cut || file->cut->has_opened);
}

void print_chrome(FILE *out, struct report report)
{
    if (report.profile->exports.count)
        return print_export_timeline(out, report.profile);
    enum { PID_LIMIT = 1 << 22 };
    struct writer writer = {begin_chrome(out, print_fields), .first_unix_ns = UINT64_MAX,
                            .shows_progress = !isatty(fileno(out))};
    each (file, report.profile->files) {
        writer.all_bytes += file->size;
        if (has_events(file) && file->header.start_unix_ns < writer.first_unix_ns)
            writer.first_unix_ns = file->header.start_unix_ns;
    }
    each (file, report.profile->files)
        if (has_events(file))
            write_process(&writer, file,
                          PID_LIMIT + (uint64_t)(file - report.profile->files.items));
    end_chrome(&writer.chrome);
    end_progress();
}
