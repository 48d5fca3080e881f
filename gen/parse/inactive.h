/* A program built with other macros calls functions that this parse never saw, as gzopen64 is under
 * _FILE_OFFSET_BITS=64. With the library's symbols at hand, they can at least be listed. */
#ifndef PARSE_INACTIVE_H
#define PARSE_INACTIVE_H

#include "parse/clang.h"

void find_inactive_functions(struct parser *parser);

#endif
