/* The names under which a parse may have looked for headers. */
#ifndef PARSE_LOOKUPS_H
#define PARSE_LOOKUPS_H

#include "parse/parser.h"

/* Fills the unit's `header_names`. */
void read_lookups(struct parser *parser);

#endif
