/* What the preprocessor did: the files that it read, and the branches that it skipped. */
#ifndef PARSE_DIRECTIVES_H
#define PARSE_DIRECTIVES_H

#include "parse/clang.h"

void read_directives(struct parser *parser);

#endif
