/* How wide a file's lines may be, and comments that fit. */
#ifndef MIGRATE_WIDTH_H
#define MIGRATE_WIDTH_H

#include "parse/code.h"

/* An annotation that is yet to be broken into lines. */
struct comment {
    strings words; /* the first starts on the first line */
    bool is_block;
    size_t width;
};

/* The limit that clang-format has for the file, or else the one that its lines keep to. */
size_t line_limit(const struct code *code);

size_t columns_of(const char *text, size_t length);

/* The comment's lines, for a place with so many columns before it. */
strings lines_of_comment(struct comment comment, size_t indentation);

#endif
