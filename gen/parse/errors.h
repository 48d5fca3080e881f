/* clang's errors. One inside a body leaves the declarations sound, and is the real compiler's to
 * report: it may be about what only gcc or nvcc knows. */
#ifndef PARSE_ERRORS_H
#define PARSE_ERRORS_H

#include "parse/clang.h"

void read_errors(struct parser *parser);

bool has_error_within(const struct file *file, struct extent extent);

/* clang drops a statement that uses a broken declaration, and says nothing. */
bool uses_broken_name(const struct parser *parser, const struct file *file, struct extent extent);

#endif
