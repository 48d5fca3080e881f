/* The pieces of an annotation's text. Each function that can fail reports why, and gives null. */
#ifndef PLAN_SCANNER_H
#define PLAN_SCANNER_H

#include "base/diagnostics.h"

/* Where a text that was joined from several lines goes on in the next. */
struct fold {
    size_t offset;
    struct place place;
};

struct scanner {
    const char *start, *at;
    struct place place; /* of the start */
    LIST(struct fold) folds;
};

struct place here(const struct scanner *scanner);
void skip_spaces(struct scanner *scanner);

/* Skips the rest of the line. */
void skip_line(struct scanner *scanner);

/* A scanner for `text`, which stands in the other's from the position `from` on. */
struct scanner scanner_inside(struct scanner outer, const char *from, const char *text);

/* Skips spaces, and then the byte if it is next. */
bool skip_byte(struct scanner *scanner, char byte);

/* Up to a space or one of the `stops`. */
const char *scan_bare(struct scanner *scanner, const char *stops);

bool at_quote(const struct scanner *scanner);
const char *scan_quoted(struct scanner *scanner);

/* Source code up to a ',' or a closing bracket of its own level, or with `to_space` up to a space.
 */
const char *scan_code(struct scanner *scanner, bool to_space);

#endif
