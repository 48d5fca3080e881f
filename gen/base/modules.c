#include "base/modules.h"

#include "base/files.h"

static bool take_word(const char **at, const char *word)
{
    if (!starts_with(*at, word) || is_name_byte((*at)[strlen(word)]))
        return false;
    *at += strlen(word) + strspn(*at + strlen(word), " \t");
    return true;
}

static bool read_line(const char *text, const char *at, struct module_line *line)
{
    line->start = (size_t)(at - text);
    line->exports = take_word(&at, "export");
    line->imports = take_word(&at, "import");
    if (!line->imports && !take_word(&at, "module"))
        return false;
    const char *end = at + strcspn(at, ";(={\r\n");
    line->end = (size_t)(end + 1 - text);
    line->name = join(split(copy_bytes(at, (size_t)(end - at)), " \t"), "");
    return *end == ';' && (is_name_byte(*at) || strchr(line->imports ? ":<\"" : ":;", *at));
}

module_lines read_module_lines(const char *text)
{
    module_lines lines = {0};
    const char *first = skip_comments(without_byte_order_mark(text));
    for (const char *at = first; *at; at = skip_comments(at + strcspn(at, "\r\n"))) {
        struct module_line line = {.is_first = at == first};
        /* Elsewhere, `module m;` may declare a variable. */
        if (read_line(text, at, &line) &&
            (line.imports || line.exports || line.is_first || is_module_unit(lines)))
            push(&lines, line);
    }
    return lines;
}

void hide_module_line(char *text, const struct module_line *line)
{
    size_t size = line->end - line->start;
    const char *header = strpbrk(line->name, "<\"") ? format("#import%s", line->name) : "";
    memcpy(text + line->start, format("%-*s", (int)size, header), size);
}
