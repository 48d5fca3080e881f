/* The args=, show=, begin=, end=, when= and bytes= of a site or a phase, as code. */
#ifndef PLAN_EXPRESSIONS_H
#define PLAN_EXPRESSIONS_H

#include "plan/site.h"

#define RESULT_OUT_OF_REACH                                                                        \
    "the result of '%s' comes back in registers that expressions cannot read"

struct expression {
    const char *name; /* of its field or span */
    struct probe probe;
    struct expression *count; /* where the code is an array */
    bool all;                 /* SPAN(*), whose code is a placeholder */
    bool optional;            /* from `*`: left out unless it is a scalar */
    bool shown;               /* a field of show=, which goes into the name and not the payload */
};

struct expressions {
    LIST(struct expression *) fields, ends; /* the fields of show= come first */
    struct expression *begin, *when, *bytes;
    struct expression *condition; /* when= with no span: whether the range opens */
    struct probe *in_memory;      /* asks where a class is returned, if that matters */
    bool uses_result, uses_index;
};

/* Gives each wrapped site and each phase its expressions, and returns those that the parser must
 * check. */
probes prepare_expressions(struct plan *plan);

/* Once it has: reports those whose type does not suit their use, or drops them if they are shipped.
 */
void check_expressions(const struct plan *plan, probes list);

#endif
