/* Walks the declarations, joins those of one function, and decides which are in scope. */
#ifndef PARSE_DECLARATIONS_H
#define PARSE_DECLARATIONS_H

#include "parse/clang.h"

/* Finds the entities. */
void find_declarations(struct parser *parser);

/* Makes functions of those in scope, once the annotations are bound. */
void choose_functions(struct parser *parser);

#endif
