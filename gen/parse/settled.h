/* Whether a function has the same signature under all flags. */
#ifndef PARSE_SETTLED_H
#define PARSE_SETTLED_H

#include "parse/clang.h"

/* False if a macro or an #if has a say in what the function takes or returns by value. */
bool has_settled_signature(struct parser *parser, CXCursor function);

#endif
