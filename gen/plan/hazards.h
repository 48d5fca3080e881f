/* What a symbol's name alone says against wrapping it. */
#ifndef PLAN_HAZARDS_H
#define PLAN_HAZARDS_H

#include <stdbool.h>

/* Whether a constant list of names with spaces between them has this one. In the list, a '*' at
 * either end of a name stands for any text. */
bool is_among(const char *names, const char *name);

/* Why no wrapper may stand under it, though a mark may; or null. */
const char *frame_hazard(const char *symbol);

/* Why it is not wrapped at all without a header to vouch for it, or null. */
const char *export_hazard(const char *symbol);

#endif
