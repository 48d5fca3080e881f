/* The timeline in Chrome's trace event format. It streams: no event takes memory for good. */
#include "base/diagnostics.h"
#include "base/json.h"
#include "report/read/export.h"
#include "report/read/fields.h"
#include "report/read/progress.h"
#include "report/read/window_timeline.h"
#include "report/write/formats.h"

#include <inttypes.h>
#include <stdlib.h>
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
    FILE *out;
    const char *separator;
    uint64_t first_unix_ns, bytes_before, all_bytes, shown_offset;
    bool shows_progress;

    const struct trace_header *header; /* of the process that is being written */
    uint64_t pid, last_ticks, crossings;
    offset_table subjects;
};

static char *put_integer(char *at, uint64_t number, int least_digits)
{
    char digits[20];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while ((number /= 10) || count < least_digits);
    while (count)
        *at++ = digits[--count];
    return at;
}

static char *put_microseconds(char *at, const char *key, uint64_t ns)
{
    at = put_integer(stpcpy(at, key), ns / 1000, 1);
    *at++ = '.';
    return put_integer(at, ns % 1000, 3);
}

static uint64_t time_of(const struct writer *writer, uint64_t ticks)
{
    const struct trace_header *header = writer->header;
    return header->start_unix_ns - writer->first_unix_ns +
           to_ns(header, ticks > header->start_ticks ? ticks - header->start_ticks : 0);
}

/* All but the closing brace. */
static void start_event(struct writer *writer, char phase, const char *names, uint32_t thread,
                        uint64_t ticks)
{
    char line[128], *at = stpcpy(stpcpy(line, writer->separator), "{\"ph\":\"");
    *at++ = phase;
    at = put_integer(stpcpy(at, "\",\"pid\":"), writer->pid, 1);
    at = put_integer(stpcpy(at, ",\"tid\":"), thread, 1);
    at = put_microseconds(at, ",\"ts\":", time_of(writer, ticks));
    fwrite_unlocked(line, 1, (size_t)(at - line), writer->out);
    fputs_unlocked(names, writer->out);
    writer->separator = ",\n";
}

static void end_event(const struct writer *writer, const char *fields, size_t size)
{
    if (size)
        print_fields(writer->out, fields, size);
    fputc_unlocked('}', writer->out);
}

static void write_async(struct writer *writer, char phase, const struct subject *subject,
                        uint32_t thread, uint64_t ticks, uint64_t id)
{
    start_event(writer, phase, subject->names, thread, ticks);
    fprintf(writer->out, ",\"id\":\"0x%" PRIx64 "%016" PRIx64 "\"", writer->pid, id);
}

/* A viewer drops slices that overlap without nesting, so such a range gets a track of its own. */
static void write_call(struct writer *writer, struct subject *subject, uint64_t ticks, bool crosses)
{
    if (!subject->is_open)
        return;
    subject->is_open = false;
    ticks = ticks > subject->since ? ticks : subject->since;
    if (crosses) {
        write_async(writer, 'b', subject, subject->thread, subject->since, ++writer->crossings);
        end_event(writer, subject->fields.items, subject->fields.count);
        write_async(writer, 'e', subject, subject->thread, ticks, writer->crossings);
        end_event(writer, NULL, 0);
        return;
    }
    start_event(writer, 'X', subject->names, subject->thread, subject->since);
    char line[48], *at = put_microseconds(
                       line, ",\"dur\":", time_of(writer, ticks) - time_of(writer, subject->since));
    fwrite_unlocked(line, 1, (size_t)(at - line), writer->out);
    end_event(writer, subject->fields.items, subject->fields.count);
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
    case TRACE_INSTANT:
        start_event(writer, 'i', subject->names, event->thread, event->ticks);
        fputs(",\"s\":\"t\"", writer->out);
        break;
    case TRACE_START:
    case TRACE_END:
        write_async(writer, event->type == TRACE_START ? 'b' : 'e', subject, event->thread,
                    event->ticks, event->word);
        break;
    case TRACE_MOVE:
        move_call(subject, find_by_offset(writer->subjects, event->word));
        return;
    case TRACE_LEVEL:
        start_event(writer, 'C', subject->names, event->thread, event->ticks);
        fprintf(writer->out, ",\"args\":{\"bytes\":%" PRIu64 "}}", event->word);
        return;
    default:
        return;
    }
    end_event(writer, fields, size);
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
    return !ferror_unlocked(writer->out);
}

static const char *as_json(const char *text)
{
    return json_dumps(json_string(as_utf8(text)), JSON_ENCODE_ANY);
}

static void write_name(struct writer *writer, const char *what, uint32_t thread, const char *name)
{
    start_event(writer, 'M', format(",\"name\":\"%s\"", what), thread, 0);
    fprintf(writer->out, ",\"args\":{\"name\":%s}}", as_json(name));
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
        write_name(writer, "thread_name", ((const struct trace_name *)record)->number, text[1]);
        return true;
    }
    struct subject *subject = NEW(struct subject);
    subject->names =
        format(",\"name\":%s,\"cat\":%s", as_json(text[1]), as_json(*text[0] ? text[0] : "nvtx"));
    push(&writer->subjects, {offset, subject});
    return true;
}

static void write_process(struct writer *writer, const struct process_file *file)
{
    const struct trace_header *header = writer->header = &file->header;
    writer->last_ticks = header->exit_ticks;
    writer->subjects.count = 0;
    write_name(writer, "process_name", 0,
               format("%s%s on %s",
                      header->rank >= 0 ? format("rank %" PRId32 ": ", header->rank) : "",
                      header->command, header->host));
    /* read_profile has reported what is wrong with the other records. */
    bool sound = read_records(file, false, read_subject, writer);
    if (!read_cut_timeline(file, take_event, writer) && sound && !ferror(writer->out))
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
    struct writer writer = {.out = out,
                            .separator = "\n",
                            .first_unix_ns = UINT64_MAX,
                            .shows_progress = !isatty(fileno(out))};
    struct map pids = {0};
    each (file, report.profile->files) {
        writer.all_bytes += file->size;
        if (has_events(file) && file->header.start_unix_ns < writer.first_unix_ns)
            writer.first_unix_ns = file->header.start_unix_ns;
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    each (file, report.profile->files) {
        /* Hosts share pids, and exec keeps one. */
        writer.pid = map_add(&pids, format("%" PRIu32, file->header.pid))
                         ? file->header.pid
                         : PID_LIMIT + (uint64_t)(file - report.profile->files.items);
        if (has_events(file))
            write_process(&writer, file);
    }
    fputs("\n]}\n", out);
    end_progress();
}
