/* Writes a value inside an opener in terms of the statement that uses the opener. */
#ifndef PARSE_FORMULAS_H
#define PARSE_FORMULAS_H

#include "parse/values.h"

/* What the code that reads a value takes from it, and so which conversions leave it the same. */
enum reading { FOR_TRUTH, FOR_COMPARISON, FOR_NUMBER };

/* Adds code that gives the same where the statement stands. False if there is none. */
bool add_formula(struct trail *trail, struct term term, enum reading reading, pieces *out);

/* Whether it may differ between two runs of the statement, by what the statement's text or its
 * function's variables give it. A library's own switch does not. */
bool depends_on_caller(const struct trail *trail, struct term term);

#endif
