/* C++20 modules. libclang cannot read a compiler's own form of one, so it reads the source of each
 * interface among the FILEs as if that were a header. */
#ifndef DRIVER_IMPORTS_H
#define DRIVER_IMPORTS_H

#include "parse/unit.h"

module_lines module_lines_of(const char *path);

/* Sets the request's `module_files`. Maps each name that can be imported to its item of `files`. */
struct map find_modules(struct parse_request *request);

/* Adds one of the FILEs to a parse, after all that it imports. */
void add_with_imports(struct parse_request *source, const struct parse_request *whole, size_t index,
                      const struct map *modules, struct map *seen);

#endif
