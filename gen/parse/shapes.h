/* What the operators of a class and the body of a function say that they are for. */
#ifndef PARSE_SHAPES_H
#define PARSE_SHAPES_H

#include "parse/clang.h"

/* The answers so far. It is empty when zeroed, but for the parser. */
struct shapes {
    struct parser *parser;
    struct map classes, algorithms;
};

/* A class with both `++` and `*` is an iterator, and another with `[]` is a container. */
enum class_shape shape_of_class(struct shapes *shapes, CXCursor class);

/* Whether the callee, which may be a set of overloads, runs a functor that it is given many times.
 */
bool is_algorithm(struct shapes *shapes, CXCursor callee);

bool is_kernel(CXCursor function);

/* The body as it is written, which a template shares with its instantiations. */
CXCursor written_definition(CXCursor function);

/* The overloads that a call in a template names, or else what it refers to. */
CXCursor overloads_in(CXCursor callee);

/* The class that a type, an object or a pointer to one belongs to, if that much is known. */
CXCursor class_of(CXCursor cursor);

#endif
