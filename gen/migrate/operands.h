/* The values of a hand-written range, as code for its annotation or its phase. */
#ifndef MIGRATE_OPERANDS_H
#define MIGRATE_OPERANDS_H

#include "migrate/openers.h"

/* A value as it must be written above the code `before`, or null if it needs a variable of that
 * code. A phase stays in its place, and so has nothing to pass. */
const char *value_above(struct phrase before, struct phrase code);

/* The same for a condition or a payload. It is empty if there is none. */
const char *formula_above(const struct code *file, struct phrase before, struct formula formula);

/* Whether all of a range's values can be written there. */
bool is_known_above(const struct code *file, struct phrase before, const struct opening *opening);

#endif
