#include "migrate/width.h"

#include "host/process.h"

#include <stdlib.h>
#include <unistd.h>

enum { TAB_WIDTH = 8, NARROWEST = 80 };

/* A file may have one line in so many that is too long, such as one with an address in it. */
enum { LINES_PER_EXCEPTION = 100 };

size_t columns_of(const char *text, size_t length)
{
    size_t columns = 0;
    for (size_t i = 0; i < length; i++) /* the later bytes of a UTF-8 character take none */
        columns += text[i] == '\t' ? TAB_WIDTH - columns % TAB_WIDTH : (text[i] & 0xC0) != 0x80;
    return columns;
}

/* 0 if no .clang-format applies, or if the program is missing or cannot read it. */
static size_t formatters_width(const char *path)
{
    static const char key[] = "\nColumnLimit:";
    const char *style = ask_tool(
        STRINGS("clang-format", "--style=file", "--fallback-style=none", "--dump-config", path),
        STDOUT_FILENO);
    const char *limit = strstr(style, key);
    if (!limit || strstr(style, "\nDisableFormat:   true"))
        return 0;
    size_t width = strtoul(limit + strlen(key), NULL, 10);
    return width ? width : SIZE_MAX;
}

static int widest_first(const void *a, const void *b)
{
    return (*(const size_t *)a < *(const size_t *)b) - (*(const size_t *)a > *(const size_t *)b);
}

size_t line_limit(const struct code *code)
{
    size_t width = formatters_width(code->real_path);
    if (width)
        return width;
    LIST(size_t) widths = {0};
    push(&widths, NARROWEST);
    for (const char *at = text_of(code->text); *at; at += strspn(at, "\r\n")) {
        push(&widths, columns_of(at, strcspn(at, "\r\n")));
        at += strcspn(at, "\r\n");
    }
    qsort(widths.items, widths.count, sizeof *widths.items, widest_first);
    width = widths.items[widths.count / LINES_PER_EXCEPTION];
    return width > NARROWEST ? width : NARROWEST;
}

/* Where a word that fits no line may be broken: at a lone space, which the reader puts back. */
static size_t part_length(const char *word)
{
    const char *at = word;
    while ((at = strchr(at + 1, ' ')))
        if (at[-1] != ' ' && at[-1] != '\\' && at[1] != ' ' && at[1] != '*' && at[1] != '/')
            return (size_t)(at - word);
    return strlen(word);
}

strings lines_of_comment(struct comment comment, size_t indentation)
{
    const char *start = comment.is_block ? " *  " : "//  ", *end = comment.is_block ? " */" : "";
    const char *line = comment.is_block ? "/* nvgen:" : "// nvgen:";
    size_t margin = indentation + strlen(" ") + strlen(end);
    strings lines = {0};
    for (size_t i = 0; i < comment.words.count; i++) {
        const char *word = comment.words.items[i];
        bool fits = i && margin + strlen(start) + columns_of(word, strlen(word)) <= comment.width;
        for (size_t length; *word; word += length + (word[length] == ' ')) {
            length = fits ? strlen(word) : part_length(word);
            bool may_break = i || strchr(line, '"'); /* a phase's name starts on the first line */
            if (may_break && margin + columns_of(line, strlen(line)) + columns_of(word, length) >
                                 comment.width) {
                push(&lines, line);
                line = start;
            }
            line = format("%s %.*s", line, (int)length, word);
        }
    }
    push(&lines, format("%s%s", line, end));
    return lines;
}
