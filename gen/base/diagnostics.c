#include "base/diagnostics.h"

#include "base/files.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Of a longer line, the part around the caret is shown. */
enum { WIDEST_EXCERPT = 200 };

struct hold {
    diagnostics list;
    unsigned earlier_errors;
    struct hold *outer;
};

static unsigned errors;
static struct hold *hold;
static diagnostic_watcher *watcher;

static const char *source_line(struct place place)
{
    static const char *file;
    static strings lines;
    if (!file || !equal(file, place.file)) {
        buffer contents = {0};
        file = place.file;
        lines = read_file(file, &contents) ? split_lines(text_of(contents)) : (strings){0};
    }
    return place.line && place.line <= lines.count ? lines.items[place.line - 1] : NULL;
}

static void show_source(struct place place)
{
    const char *line = source_line(place);
    if (!line)
        return;
    size_t caret = strnlen(line, place.column ? place.column - 1 : 0);
    size_t start = caret > WIDEST_EXCERPT / 2 && strlen(line) > WIDEST_EXCERPT
                       ? caret - WIDEST_EXCERPT / 2
                       : 0;
    buffer shown = {0}, pointer = {0};
    for (const char *at = as_utf8(copy_bytes(line + start, strnlen(line + start, WIDEST_EXCERPT)));
         *at; at++)
        push(&shown, *at != '\t' && iscntrl((unsigned char)*at) ? '?' : *at);
    for (const char *at = as_utf8(copy_bytes(line + start, caret - start)); *at; at++)
        if ((*at & 0xC0) != 0x80)
            push(&pointer, *at == '\t' ? '\t' : ' ');
    fprintf(stderr, "%s\n%s^\n", text_of(shown), text_of(pointer));
}

void diagnose_as(const char *kind, enum severity severity, struct place place, const char *pattern,
                 ...)
{
    static const char *const names[] = {"note", "warning", "error"};
    errors += severity == ERROR;
    va_list arguments;
    va_start(arguments, pattern);
    char *message = NULL;
    if (vasprintf(&message, pattern, arguments) < 0)
        message = NULL;
    va_end(arguments);
    if (hold && message) {
        push(&hold->list, {severity, place, copy(message), false, kind});
    } else if (!watcher || !message ||
               !watcher((struct diagnostic){severity, place, message, false, kind})) {
        fflush(stdout);
        if (place.file && place.line)
            fprintf(stderr, "%s:%u:%u: ", place.file, place.line, place.column);
        else
            fprintf(stderr, "%s: ", place.file ? place.file : "nvgen");
        fprintf(stderr, "%s: %s\n", names[severity], message ? message : "out of memory");
        if (place.file && place.line)
            show_source(place);
    }
    free(message);
}

void relay(const char *output)
{
    if (!hold)
        fputs(output, stderr);
    else if (*output)
        push(&hold->list, {.text = output, .is_relayed = true});
}

void hold_diagnostics(void)
{
    struct hold *inner = NEW(struct hold);
    *inner = (struct hold){.earlier_errors = errors, .outer = hold};
    hold = inner;
}

diagnostics end_hold(void)
{
    struct hold *ended = hold;
    hold = ended->outer;
    errors = ended->earlier_errors;
    return ended->list;
}

bool are_diagnostics_held(void)
{
    return hold;
}

void report_diagnostics(diagnostics list)
{
    each (held, list)
        if (held->is_relayed)
            relay(held->text);
        else
            diagnose_as(held->kind, held->severity, held->place, "%s", held->text);
}

void watch_diagnostics(diagnostic_watcher *function)
{
    watcher = function;
}

void exit_failed(void)
{
    exit(EXIT_BAD_INPUT);
}

void exit_out_of_memory(void)
{
    fputs("nvgen: error: out of memory\n", stderr);
    _exit(EXIT_BAD_INPUT);
}

unsigned error_count(void)
{
    return errors;
}

void stop_on_errors(void)
{
    if (errors)
        exit_failed();
}
