/* Colours as annotations write them. */
#ifndef PLAN_COLOR_H
#define PLAN_COLOR_H

#include "base/diagnostics.h"

/* Opaque ARGB from #RRGGBB or a name; 0 after reporting an error. */
uint32_t read_color(const char *text, struct place place);

#endif
