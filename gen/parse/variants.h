/* Reads the statements of a parse under each #if branch that bears on hand-written ranges. */
#ifndef PARSE_VARIANTS_H
#define PARSE_VARIANTS_H

#include "parse/parser.h"

void read_variants(struct parser *parser, CXIndex index);

#endif
