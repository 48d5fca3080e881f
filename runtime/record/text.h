/* Text without stdio, which takes kilobytes of what may be a signal stack. */
#ifndef NVGEN_TEXT_H
#define NVGEN_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It ends after `count` units, or at a zero. */
struct text {
    const char *bytes;
    size_t count;
    unsigned unit; /* 1, or 2 for UTF-16, or 4 for UTF-32 */
};

/* These give the end, and write no terminator. */
enum { LONGEST_DECIMAL = 20 };
char *put_decimal(char *at, uint64_t number);

/* Wide text becomes UTF-8. It leaves in `text` what did not fit before `end`. */
char *put_text(char *at, char *end, struct text *text);

bool text_is_empty(const struct text *text);

#endif
