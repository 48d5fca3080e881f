/* Expressions that do not fit the function that they are written for. */
#ifndef PLAN_MISFITS_H
#define PLAN_MISFITS_H

#include "plan/site.h"

bool is_in_shipped_rules(const struct plan *plan, struct place place);

/* Reports an error, unless the expression is in shipped rules. Then it marks the group instead. */
void report_misfit(const struct plan *plan, struct site *site, enum expression_group group,
                   struct misfit misfit);

#endif
