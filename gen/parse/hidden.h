/* What code runs although libclang shows no call and no operator for it. */
#ifndef PARSE_HIDDEN_H
#define PARSE_HIDDEN_H

#include "parse/callees.h"

/* What an expression, a statement or a declaration does by itself, such as "has a 'va_arg'", or
 * null. Its operands are not looked at. */
const char *hidden_work_of(CXCursor cursor);

/* The lengths of the variable arrays in a declaration's type or under a sizeof. */
cursors run_time_lengths_in(CXCursor cursor);

/* Whether it has a pragma of OpenMP or OpenACC, which are off in a parse of bodies. */
bool has_parallel_pragma(struct parser *parser, CXCursor definition);

/* Whether the linker may put another definition in this one's place. */
bool is_weak(CXCursor function);

/* Whether a function that the compiler writes copies a member or a base by code of the user's. */
bool copies_by_own_code(CXCursor defaulted);

/* Whether it may be the `->` of a class that a template's arguments choose. */
bool may_be_arrow(struct parser *parser, CXCursor cursor);

/* Whether a value of a template parameter's type becomes one of a fixed type, as by its operator.
 */
bool may_convert(CXCursor value, CXType to);

#endif
