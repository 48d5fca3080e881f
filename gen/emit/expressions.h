/* The templates' values for a site's expressions. */
#ifndef EMIT_EXPRESSIONS_H
#define EMIT_EXPRESSIONS_H

#include "base/json.h"
#include "plan/expressions.h"
#include "plan/plan.h"

/* For expressions/before.in and after.in, and for what a wrapper or a guard puts around them. */
void put_expressions(json_t *values, const struct plan *plan, const struct site *site,
                     const struct expressions *expressions);

#endif
