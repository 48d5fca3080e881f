/* The functions and #includes in a file's text, in all its #if branches. A parse sees one side of
 * each #if, and drops what it cannot read; this is how its gaps are found. With no macro expanded,
 * it is a good guess and no more. */
#ifndef DRIVER_OUTLINE_H
#define DRIVER_OUTLINE_H

#include "parse/unit.h"

struct outline_branch {
    const struct outline_branch *parent;
    const char *condition; /* with those of the branches before it */
    const char *otherwise; /* for the next branch of its #if */
    unsigned line, offset; /* of its directive, and of the line after that */
};

struct outline_item {
    enum { ITEM_DEFINITION, ITEM_DECLARATION, ITEM_INCLUDE } kind;
    const char *name; /* qualified, or as the #include has it */
    unsigned line;
    struct extent extent;                /* of a definition, from its start to its body's end */
    const struct outline_branch *branch; /* the innermost, or null */
};

typedef LIST(struct outline_item) outline;

outline read_outline(const char *text);

#endif
