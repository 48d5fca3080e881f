/* Makes users' text stay text in each kind of generated file. */
#ifndef EMIT_ESCAPE_H
#define EMIT_ESCAPE_H

#include "base/text.h"

typedef void escape_function(buffer *out, const char *text);

escape_function escape_string;   /* a C string literal, quotes included */
escape_function escape_comment;  /* the inside of a C comment */
escape_function escape_argument; /* one word of a compiler's response file */
escape_function escape_make;     /* a file's name in a depfile */

/* Whether a shell's $(cat file) would keep it as one unchanged word. */
bool is_plain_argument(const char *text);

#endif
