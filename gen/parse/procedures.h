/* Reads the call graph from the bodies. */
#ifndef PARSE_PROCEDURES_H
#define PARSE_PROCEDURES_H

#include "parse/clang.h"

void read_procedures(struct parser *parser);

#endif
