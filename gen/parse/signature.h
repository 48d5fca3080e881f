/* Spells a function's types for its wrapper. A type that cannot be spelled there is lowered to a
 * built-in one that is passed the same way; where there is none, the thunk forwards the call. */
#ifndef PARSE_SIGNATURE_H
#define PARSE_SIGNATURE_H

#include "parse/clang.h"

bool never_returns(CXCursor function);
void read_signature(struct parser *parser, const struct entity *entity);

#endif
