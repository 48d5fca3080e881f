/* The condition under which an opener reaches its call of NVTX or Kokkos. */
#ifndef PARSE_GATES_H
#define PARSE_GATES_H

#include "parse/values.h"

/* One step from a statement or an expression into a part of it. */
struct descent {
    const struct descent *outer;
    struct term parent;
    cursors children;
    size_t index;
};

/* Puts it in the terms of the statement. `effects` are those of the call, such as OPENS. */
struct formula read_condition(struct trail *trail, const struct descent *path, unsigned effects);

#endif
