/* What the names of other libraries' functions say. Each function here must be out of scope. */
#ifndef PARSE_CONVENTIONS_H
#define PARSE_CONVENTIONS_H

#include "parse/clang.h"

/* On the scale of procedure.h. Only the system's functions are ever taken to be cheap. */
unsigned char size_elsewhere(CXCursor function, bool is_system);

#endif
