/* Expressions that do not fit the function that they are written for. */
#ifndef PLAN_MISFITS_H
#define PLAN_MISFITS_H

#include "plan/site.h"

/* The expressions of a site that stand or fall together. */
enum expression_group {
    GROUP_FIELDS, /* args= and show= */
    GROUP_SPANS,  /* begin=, end=, when= and bytes= */
    EXPRESSION_GROUPS
};

struct misfit {
    struct place place;
    const char *message; /* null if the whole group fits */
};

bool is_in_shipped_rules(const struct plan *plan, struct place place);

/* Reports an error, unless the expression is in shipped rules. Then it marks the group instead. */
void report_misfit(const struct plan *plan, const struct site *site, enum expression_group group,
                   struct misfit misfit);

/* Takes the marked groups from the site, each with a note. */
void drop_misfits(struct site *site);

#endif
