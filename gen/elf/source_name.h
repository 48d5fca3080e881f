/* From a symbol to the name that its C, C++ or Fortran source gave it. */
#ifndef ELF_SOURCE_NAME_H
#define ELF_SOURCE_NAME_H

#include "base/text.h"

struct name_part {
    const char *text; /* with no template arguments or ABI tags; empty if it has no name */
    bool is_type;     /* surely no namespace: a template, a function, a Fortran module */
};

struct source_name {
    const char *whole; /* equal for the variants of one function; null unless it is C++ */
    LIST(struct name_part) scopes; /* from the outermost */
    const char *name;
    const char *parameters; /* as clang would spell them; null unless it is a C++ function */
    bool is_member;         /* surely: it is const, a conversion, a constructor or a destructor */
    bool is_structor;
};

/* A symbol that follows no known scheme is its own name. */
struct source_name read_source_name(const char *symbol);

#endif
