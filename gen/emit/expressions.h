/* The templates' values for a site's expressions. */
#ifndef EMIT_EXPRESSIONS_H
#define EMIT_EXPRESSIONS_H

#include "base/json.h"
#include "plan/plan.h"

void put_expressions(json_t *values, const struct plan *plan, const struct site *site);

#endif
