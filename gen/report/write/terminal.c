#include "report/write/terminal.h"

#include "base/files.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>

static const char *scaled(uint64_t amount, double step, const char *const *units)
{
    if (amount < 1000)
        return format("%" PRIu64 " %s", amount, *units);
    double value = (double)amount;
    for (; value >= 999.5 && units[1]; units++)
        value /= step;
    return format("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, *units);
}

const char *as_duration(uint64_t ns)
{
    return scaled(ns, 1000, (const char *const[]){"ns", "us", "ms", "s ", NULL});
}

const char *duration_in_sentence(uint64_t ns)
{
    return scaled(ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

const char *as_size(uint64_t bytes)
{
    return scaled(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

int width_of(FILE *out)
{
    enum { NARROWEST = 40 };
    struct winsize size = {0};
    long width = variable("COLUMNS") ? strtol(variable("COLUMNS"), NULL, 10) : 0;
    if (width <= 0 && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    return width <= 0 || width > SHRT_MAX ? INT_MAX : width < NARROWEST ? NARROWEST : (int)width;
}

/* Gives the width of the character that starts with this byte. Those from U+3000 on are mostly
 * wide. */
static int columns_at(char byte)
{
    unsigned char code = (unsigned char)byte;
    return code >= 0xE3 ? 2 : code < 0x80 || code >= 0xC0;
}

const char *fitted(const char *text, int width)
{
    size_t length = strlen(text), head = 0, tail = length;
    long columns = 0;
    for (size_t i = 0; i < length; i++)
        columns += columns_at(text[i]);
    if (columns <= width)
        return text;
    int room = width - (int)strlen(".."), used = 0;
    int head_room = ends_with(text, "#") ? room : room / 3; /* a folded counter says nothing */
    while (used + columns_at(text[head]) <= head_room)
        used += columns_at(text[head++]);
    for (size_t i = length; i > head && used + columns_at(text[i - 1]) <= room; i--) {
        used += columns_at(text[i - 1]);
        tail = columns_at(text[i - 1]) ? i - 1 : tail;
    }
    return format("%.*s..%s", (int)head, text, text + tail);
}

void print_wrapped(FILE *out, const char *text, int width)
{
    strings lines = split(text, "\n");
    each (line, lines) {
        strings words = split(*line, " ");
        size_t used = 0;
        each (word, words) {
            bool fits = used + 1 + strlen(*word) <= (size_t)width;
            fprintf(out, "%s%s", !used ? "" : fits ? " " : "\n", *word);
            used = (used && fits ? used + 1 : 0) + strlen(*word);
        }
        fputc('\n', out);
    }
}
