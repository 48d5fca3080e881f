/* What a class is for, and what a name in a template can stand for. */
#ifndef PARSE_SHAPES_H
#define PARSE_SHAPES_H

#include "parse/clang.h"

/* A class with both `++` and `*` is an iterator, and another with `[]` is a container. The map
 * keeps the answers so far. */
enum class_shape shape_of_class(struct map *known, CXCursor class);

bool is_kernel(CXCursor function);

/* The body as it is written, which a template shares with its instantiations. */
CXCursor written_definition(CXCursor function);

/* The overloads that a call in a template names, or else what it refers to. */
CXCursor overloads_in(CXCursor callee);

/* The class that a type, an object or a pointer to one belongs to, if that much is known. */
CXCursor class_of(CXCursor cursor);

#endif
