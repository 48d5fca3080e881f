/* The templates' values for a site's expressions. */
#ifndef EMIT_EXPRESSIONS_H
#define EMIT_EXPRESSIONS_H

#include "base/json.h"
#include "plan/expressions.h"
#include "plan/plan.h"

/* `type` is the NVGEN_FIELD_*, and `sort` says how to make a word of such a value. */
void put_sort(json_t *values, enum value_sort sort);

/* A field's code, with a call of `copier` around each array that its text may come from. That
 * function takes the arguments of nvgen_text. */
const char *bounded_code(const struct probe *probe, const char *copier);

/* Sets a field's "code" and "shown". */
void put_field(json_t *values, const struct plan *plan, const struct expression *field);

void put_expressions(json_t *values, const struct plan *plan, const struct site *site);

/* Sets "calls" if any of them calls a function. */
void put_calls(json_t *values, const struct expressions *expressions);

#endif
