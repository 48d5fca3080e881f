/* The templates' values for a site's expressions. */
#ifndef EMIT_EXPRESSIONS_H
#define EMIT_EXPRESSIONS_H

#include "base/json.h"
#include "plan/expressions.h"
#include "plan/plan.h"

/* A field's code, with a call of `copier` around each array that its text may come from. That
 * function takes the arguments of nvgen_text, and the macro `to_long` casts the second. */
const char *bounded_code(const struct probe *probe, const char *copier, const char *to_long);

/* For expressions/before.in and after.in, and for what a wrapper or a guard puts around them. */
void put_expressions(json_t *values, const struct plan *plan, const struct site *site,
                     const struct expressions *expressions);

#endif
