#include "report/write/chrome_events.h"

#include "base/json.h"

#include <inttypes.h>

/* A timeline has millions of numbers, and printf would take most of the time. */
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

static char *put_microseconds(char *at, uint64_t ns)
{
    at = put_integer(at, ns / 1000, 1);
    *at++ = '.';
    return put_integer(at, ns % 1000, 3);
}

/* Writes the members that every event has, and leaves its object open. */
static void start_event(struct chrome *chrome, char phase, const struct chrome_event *event)
{
    char line[128], *at = stpcpy(stpcpy(line, chrome->separator), "{\"ph\":\"");
    *at++ = phase;
    at = put_integer(stpcpy(at, "\",\"pid\":"), chrome->pid, 1);
    at = put_integer(stpcpy(at, ",\"tid\":"), event->tid, 1);
    at = event->ns < 0 ? put_microseconds(stpcpy(at, ",\"ts\":-"), -(uint64_t)event->ns)
                       : put_microseconds(stpcpy(at, ",\"ts\":"), (uint64_t)event->ns);
    fwrite_unlocked(line, 1, (size_t)(at - line), chrome->out);
    fputs_unlocked(event->names, chrome->out);
    chrome->separator = ",\n";
}

static void end_event(const struct chrome *chrome, const struct chrome_event *event)
{
    if (event->fields_size)
        chrome->print_args(chrome->out, event->fields, event->fields_size);
    fputc_unlocked('}', chrome->out);
}

struct chrome begin_chrome(FILE *out, args_function *print_args)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    return (struct chrome){out, print_args, .separator = "\n"};
}

void end_chrome(const struct chrome *chrome)
{
    fputs("\n]}\n", chrome->out);
}

static const char *as_json(const char *text)
{
    return json_dumps(json_string(as_utf8(text)), JSON_ENCODE_ANY);
}

const char *chrome_names(const char *label, const char *domain)
{
    return format(",\"name\":%s,\"cat\":%s", as_json(label), as_json(*domain ? domain : "nvtx"));
}

static void write_name(struct chrome *chrome, const char *what, uint64_t tid, const char *name)
{
    start_event(chrome, 'M',
                &(struct chrome_event){format(",\"name\":\"%s\"", what), .tid = tid,
                                       .ns = chrome->process_ns});
    fprintf(chrome->out, ",\"args\":{\"name\":%s}}", as_json(name));
}

void begin_chrome_process(struct chrome *chrome, struct chrome_process process)
{
    /* Hosts share pids, and exec keeps one. */
    bool is_new = map_add(&chrome->pids, format("%" PRIu64, process.pid));
    chrome->pid = is_new ? process.pid : process.spare_pid;
    chrome->process_ns = process.start_ns;
    write_name(chrome, "process_name", 0,
               process.rank < 0 ? process.name
                                : format("rank %" PRId32 ": %s", process.rank, process.name));
}

void name_chrome_thread(struct chrome *chrome, uint64_t tid, const char *name)
{
    write_name(chrome, "thread_name", tid, name);
}

void write_slice(struct chrome *chrome, const struct chrome_event *event, int64_t end_ns)
{
    start_event(chrome, 'X', event);
    char line[48];
    char *at = put_microseconds(stpcpy(line, ",\"dur\":"), (uint64_t)end_ns - (uint64_t)event->ns);
    fwrite_unlocked(line, 1, (size_t)(at - line), chrome->out);
    end_event(chrome, event);
}

static void write_async(struct chrome *chrome, char phase, const struct chrome_event *event,
                        uint64_t id)
{
    start_event(chrome, phase, event);
    fprintf(chrome->out, ",\"id\":\"0x%" PRIx64 "%016" PRIx64 "\"", chrome->pid, id);
    end_event(chrome, event);
}

void write_span_start(struct chrome *chrome, const struct chrome_event *event, uint64_t id)
{
    write_async(chrome, 'b', event, id);
}

void write_span_end(struct chrome *chrome, const struct chrome_event *event, uint64_t id)
{
    write_async(chrome, 'e', event, id);
}

void write_span(struct chrome *chrome, const struct chrome_event *event, int64_t end_ns,
                uint64_t id)
{
    write_span_start(chrome, event, id);
    write_span_end(chrome, &(struct chrome_event){event->names, .tid = event->tid, .ns = end_ns},
                   id);
}

void write_instant(struct chrome *chrome, const struct chrome_event *event)
{
    start_event(chrome, 'i', event);
    fputs_unlocked(",\"s\":\"t\"", chrome->out);
    end_event(chrome, event);
}

void write_level(struct chrome *chrome, const struct chrome_event *event, uint64_t bytes)
{
    start_event(chrome, 'C', event);
    fprintf(chrome->out, ",\"args\":{\"bytes\":%" PRIu64 "}}", bytes);
}
