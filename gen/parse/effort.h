/* Tells trivial bodies from those that do work. */
#ifndef PARSE_EFFORT_H
#define PARSE_EFFORT_H

#include "parse/clang.h"

void find_trivial_bodies(struct parser *parser);

#endif
