/* A struct and all that it leads to, as bytes that the same build of nvgen can read back. */
#ifndef BASE_PACKED_H
#define BASE_PACKED_H

#include "base/shape.h"

/* Two pointers to one struct stay so, and pointers may lead back. A pointer into a list or into
 * another struct gets a copy of its own. Nothing in the shape may be opaque. */
buffer pack(const struct shape *shape, const void *value, uint64_t seal);

/* Turns the bytes into the value, in place; they must be aligned as the arena's are. Null if they
 * are damaged, or were packed under another seal. */
void *unpack(buffer bytes, uint64_t seal);

#endif
