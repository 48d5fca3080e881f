/* The part of a C function's label that follows "Lib::". */
#ifndef PLAN_LABEL_H
#define PLAN_LABEL_H

#include "base/text.h"

/* "Class::func" where one of the handle types starts the name, else "func". */
const char *c_label(const char *name, const char *prefix, strings handle_types);

#endif
