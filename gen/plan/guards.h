/* Overlay mode: which bodies get a guard, and their phases. */
#ifndef PLAN_GUARDS_H
#define PLAN_GUARDS_H

#include "plan/select.h"

/* As reach_site does for the other modes. */
bool reach_body(const struct plan *plan, struct site *site);

/* Gives the site its phases. It has its label and its complete settings. */
void plan_phases(const struct plan *plan, const struct selection *selection, struct site *site);

/* Once every site is decided. */
void check_guards(struct plan *plan, const struct selection *selection);

#endif
