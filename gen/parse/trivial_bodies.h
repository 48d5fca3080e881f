/* Tells trivial bodies from those that do work. */
#ifndef PARSE_TRIVIAL_BODIES_H
#define PARSE_TRIVIAL_BODIES_H

#include "parse/clang.h"

void find_trivial_bodies(struct parser *parser);

#endif
