/* Tells a loop over elements from one over rounds, by what it does with its counters. */
#ifndef PARSE_LOOPS_H
#define PARSE_LOOPS_H

#include "parse/clang.h"

struct loop {
    unsigned char around; /* how often its body runs */
    unsigned char size;   /* what it adds to its function's */
    cursors indexes;      /* a call that is given one of these counters runs per element */
};

bool is_loop(CXCursor cursor);
bool is_macro_statement(CXCursor do_statement); /* do { ... } while (0), which is no loop */

/* Whether the code refers to one of the variables or members. */
bool uses_any(CXCursor code, cursors variables);

struct loop weigh_loop(struct parser *parser, CXCursor loop);

#endif
