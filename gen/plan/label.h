/* Labels that are given with label=, and those of C functions. */
#ifndef PLAN_LABEL_H
#define PLAN_LABEL_H

#include "base/text.h"

/* Whether the value of a label=, which may be null, is "::TEXT". Nothing goes before such a text.
 */
bool is_exact_label(const char *given);

/* The whole label for the value of a label=. */
const char *given_label(const char *library, const char *given);

/* What follows "Lib::": "Class::func" where one of the handle types starts the name, else "func".
 */
const char *c_label(const char *name, const char *prefix, strings handle_types);

#endif
