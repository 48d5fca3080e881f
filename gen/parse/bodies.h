/* Where a function's body is, and whether a guard can go into it. */
#ifndef PARSE_BODIES_H
#define PARSE_BODIES_H

#include "parse/clang.h"

void read_body(struct parser *parser, struct entity *entity);

#endif
