/* The lines of a C++ source that declare or import modules. */
#ifndef BASE_MODULES_H
#define BASE_MODULES_H

#include "base/text.h"

struct module_line {
    size_t start, end;
    const char *name; /* "a.b", "a:part", ":part" or "<header>"; empty for `module;` */
    bool imports, exports;
    bool is_first; /* only comments are before it */
};

typedef LIST(struct module_line) module_lines;

module_lines read_module_lines(const char *text);

static inline bool is_module_unit(module_lines lines)
{
    return lines.count && lines.items[0].is_first && !lines.items[0].imports;
}

/* With blanks for that line, or with an #import for a header's, so that nothing moves. */
void hide_module_line(char *text, const struct module_line *line);

#endif
