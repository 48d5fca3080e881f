/* What an expression's type means for a payload, and its calls for the code around it. */
#ifndef PARSE_PROBE_TYPES_H
#define PARSE_PROBE_TYPES_H

#include "parse/clang.h"

/* `pointer` points to that type. */
void read_probe_type(struct probe *probe, CXType pointer);

/* Notes it in the probe, if that part of the expression is a call. */
void read_probe_call(struct probe *probe, CXCursor part);

#endif
