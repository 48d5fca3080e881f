/* Decides what gets a range, under which label, and why the rest does not. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/site.h"

typedef LIST(const struct plan *) plans;

/* Reports errors, and goes on to find the others. */
struct plan *make_plan(const struct unit *unit, const struct plan_request *request);

void add_candidates(const struct plan *plan, struct candidates *candidates);
bool plan_has_expressions(const struct plan *plan);

/* The error for a plan that wraps nothing. */
void explain_empty_plan(const struct plan *plan);

/* The calls that the mode cannot see, in a sentence. */
const char *mode_misses(enum mode mode, bool standalone);

/* NAME as it starts the macros of standalone headers. */
const char *standalone_prefix(const struct plan *plan);

#endif
