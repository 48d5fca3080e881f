/* What an expression's type means for a payload. */
#ifndef PARSE_PROBE_TYPES_H
#define PARSE_PROBE_TYPES_H

#include "parse/clang.h"

/* `pointer` points to that type. */
void read_probe_type(struct probe *probe, CXType pointer);

#endif
