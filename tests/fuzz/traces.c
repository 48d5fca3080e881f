/* An input is a byte that chooses the view, the width, the folding and the parts; trace.json; a
 * zero byte; and processes' files, each after the first starting at its magic. It is printed in
 * every format. */
#include "harness.h"

#include "base/files.h"
#include "base/json.h"
#include "report/read/input.h"
#include "report/write/formats.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_PROCESSES = 3 };

static char *directory;
static int index_file, process_file[MOST_PROCESSES];

struct taker {
    record_function *take;
    void *data;
};

/* The reader's buffer is larger than the record, and would hide a read past its end. */
static bool take_copy(void *data, const struct trace_record *record, uint64_t offset)
{
    const struct taker *taker = data;
    void *exact = malloc(record->size);
    assert(exact);
    bool good = taker->take(taker->data, memcpy(exact, record, record->size), offset);
    free(exact);
    return good;
}

__typeof__(read_records) __real_read_records;

bool __wrap_read_records(const struct process_file *file, bool of_timeline, record_function *take,
                         void *data)
{
    return __real_read_records(file, of_timeline, take_copy, &(struct taker){take, data});
}

static void remove_trace(void)
{
    remove_directory(directory);
}

static void link_file(int file, const char *name)
{
    int failed = symlink(path_to(file), path_from(directory, name));
    assert(!failed);
}

static void make_trace(void)
{
    directory =
        strdup(path_from(variable("TMPDIR") ? variable("TMPDIR") : P_tmpdir, "traceXXXXXX"));
    bool made = directory && mkdtemp(directory) && atexit(remove_trace) == 0;
    assert(made);
    link_file(index_file = new_file(), "trace.json");
    for (int i = 0; i < MOST_PROCESSES; i++)
        process_file[i] = new_file();
}

static void write_trace(buffer input)
{
    static int linked;
    const char *index = take_text(&input), *at = input.items, *end = at + input.count;
    fill_file(index_file, index, strlen(index));
    int count = 0;
    for (; count < MOST_PROCESSES && at < end; count++) {
        const char *next = memmem(at + 1, (size_t)(end - at - 1), TRACE_MAGIC, strlen(TRACE_MAGIC));
        next = next ? next : end;
        fill_file(process_file[count], at, (size_t)(next - at));
        at = next;
    }
    for (; linked < count; linked++)
        link_file(process_file[linked], format("%d" TRACE_SUFFIX, linked));
    while (linked > count)
        unlink(format("%s/%d" TRACE_SUFFIX, directory, --linked));
}

static const char *printed(format_function *print, struct report report)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    assert(out);
    print(out, report);
    fclose(out);
    const char *text = copy_bytes(bytes, size);
    free(bytes);
    assert(strlen(text) == size);
    return text;
}

/* Nothing that a terminal would obey. */
static void check_text(const char *text)
{
    strings lines = split(text, "\n");
    each (line, lines)
        assert(equal(printable(*line), *line));
}

static void check_json(const char *text)
{
    assert(json_is_object(json_loads(text, JSON_DECODE_INT_AS_REAL, NULL)));
}

/* Every row has as many cells as the heading. */
static void check_csv(const char *text)
{
    size_t commas = 0, in_heading = 0;
    bool quoted = false;
    for (const char *at = text; *at; at++) {
        quoted ^= *at == '"';
        commas += !quoted && *at == ',';
        if (!quoted && *at == '\n') {
            in_heading = in_heading ? in_heading : commas;
            assert(commas == in_heading);
            commas = 0;
        }
    }
    assert(!quoted && !commas && is_utf8(text));
}

/* The first tag after the report's start is its end. */
static void check_html(const char *page)
{
    const char *start = strstr(page, "id=\"report\">{");
    assert(start);
    start = strchr(start, '{');
    size_t length = strcspn(start, "<");
    assert(starts_with(start + length, "</script>"));
    check_json(copy_bytes(start, length));
}

static bool check_message(struct diagnostic said)
{
    check_text(said.text);
    return true;
}

void fuzz(buffer input)
{
    static const char *const widths[] = {"", "40", "70", "100"};
    static const double percents[] = {-1, 0, 5, 100};
    if (!input.count)
        return;
    if (!directory)
        make_trace();
    unsigned choices = (unsigned char)*input.items;
    write_trace((buffer){input.items + 1, input.count - 1, input.capacity - 1});
    setenv("COLUMNS", widths[choices / 4 % 4], true);
    watch_diagnostics(check_message);

    struct profile *profile = read_profile(directory, (struct reading){.by = choices / 64 % 3});
    if (!profile)
        return;
    struct report report = {profile, (enum view)(choices % 4), percents[choices / 16 % 4],
                            ALL_LISTS};
    check_text(printed(print_text, report));
    check_json(printed(print_json, report));
    check_csv(printed(print_csv, report));
    check_json(printed(print_chrome, report));
    check_html(printed(print_html, report));
}
