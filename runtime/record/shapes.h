/* The shape of a name that was made at run time: what stays the same from call to call. The
 * recorder's stand-ins and `report --group` both use this, so the two agree. */
#ifndef NVGEN_SHAPES_H
#define NVGEN_SHAPES_H

#include <stddef.h>

/* In a name such as "get(key=abc)", where the first value begins. Null in any other. */
const char *shape_values_at(const char *name);

/* The first number from `at` on that a shape leaves out, or the name's end. `*end` is after it. */
const char *shape_next_number(const char *name, const char *at, const char **end);

/* Writes the name with '#' for its values, or else for its numbers. It is cut if it does not fit.
 */
void shape_of(const char *name, char *shape, size_t size);

#endif
