/* Whose memory an expression names. */
#ifndef PARSE_OWNERS_H
#define PARSE_OWNERS_H

#include "parse/callees.h"

/* The code that may own it: a function, or else the statements in an extent. */
struct holder {
    CXCursor function; /* the null cursor for statements */
    struct extent extent;
};

enum owner { OWNED, OF_THIS, SHARED };

enum owner owner_of(const struct holder *holder, CXCursor place);
enum owner owner_of_target(const struct holder *holder, CXCursor pointer);

/* Whether a local variable is declared in this extent of its function. */
bool is_declared_in(CXCursor variable, struct extent extent);

static inline bool is_indirect(CXType type)
{
    return clang_getPointeeType(clang_getCanonicalType(type)).kind != CXType_Invalid;
}

#endif
