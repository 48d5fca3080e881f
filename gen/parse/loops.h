/* Tells a loop over elements from one over rounds, by whether it uses its counter. */
#ifndef PARSE_LOOPS_H
#define PARSE_LOOPS_H

#include "parse/clang.h"

struct loop {
    unsigned char around; /* how often its body runs */
    unsigned char size;   /* what it adds to its function's */
};

bool is_macro_statement(CXCursor do_statement); /* do { ... } while (0), which is no loop */

struct loop weigh_loop(CXCursor loop);

#endif
