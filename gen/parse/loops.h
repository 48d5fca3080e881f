/* Tells a loop over elements from one over rounds, by what it does with its counters. */
#ifndef PARSE_LOOPS_H
#define PARSE_LOOPS_H

#include "parse/clang.h"

struct loop {
    unsigned char around; /* how often its body runs */
    unsigned char size;   /* what it adds to its function's */
    const char *index;    /* a call that is given this counter runs per element; may be null */
};

struct loop weigh_loop(struct parser *parser, CXCursor loop);

/* Whether it is an integer constant in that range. */
bool evaluates_within(CXCursor expression, int least, int most);

#endif
