/* Tells which expressions may reach a cancellation point. Generated code holds cancellation off
 * around those alone, since that takes two calls of libc. */
#ifndef PARSE_CANCELLATION_H
#define PARSE_CANCELLATION_H

#include "parse/clang.h"

/* About this part of an expression itself, and not its operands. False only where that is sure. */
bool may_cancel(CXCursor part);

#endif
