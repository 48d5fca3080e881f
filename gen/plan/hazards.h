/* What a symbol's name alone says against wrapping it. */
#ifndef PLAN_HAZARDS_H
#define PLAN_HAZARDS_H

#include "parse/reason.h"

/* Whether a constant list of names with spaces between them has this one. In the list, a '*' at
 * either end of a name stands for any text. */
bool is_among(const char *names, const char *name);

/* What it does that no wrapper may stand under, though a mark may, as "returns twice"; or null. */
const char *frame_hazard(const char *symbol);

/* Why it is not wrapped at all without a header to vouch for it, or null. */
const struct reason *export_hazard(const char *symbol);

#endif
