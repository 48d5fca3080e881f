/* Finds the char arrays that a text may come from, since an array need have no terminator. */
#ifndef PARSE_BOUNDS_H
#define PARSE_BOUNDS_H

#include "parse/clang.h"

/* Sets the `length` of the signature's last parameter, unless it has one. `declared` are the
 * parameters of one of the function's declarations. */
void read_length(struct signature *signature, cursors declared);

/* Sets the probe's `bounds`. The cursor declares the pointer to the type of its code. */
void read_bounds(struct probe *probe, CXCursor declaration);

#endif
