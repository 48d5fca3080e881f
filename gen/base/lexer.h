/* The words of C and C++ text, with no macro expanded. */
#ifndef BASE_LEXER_H
#define BASE_LEXER_H

#include "base/text.h"

struct word {
    const char *text;
    size_t length;
};

/* And comments. */
const char *skip_blanks(const char *at, bool across_lines);

/* A name, a literal, one of `:: -> << == != <=`, or else a byte. */
struct word word_at(const char *start);

#endif
