/* The wording of the reasons why a function gets no range. */
#ifndef PLAN_REASONS_H
#define PLAN_REASONS_H

#include "parse/reason.h"

/* As `nvgen list`, manifests and messages give it. Null for no reason. */
const char *explain(const struct reason *reason);

#endif
