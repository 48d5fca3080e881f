/* The types that expressions see. A wrapper needs only types that are passed the same way; an
 * expression needs the real ones, named from outside every class. */
#ifndef PARSE_REPLAY_H
#define PARSE_REPLAY_H

#include "parse/clang.h"

typedef LIST(CXType) type_list;

/* `types` are the parameters', less `this`. */
void read_real_types(const struct parser *parser, const struct entity *entity, type_list types);

#endif
