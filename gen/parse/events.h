/* The name, colour and domain that a statement gives to its range. */
#ifndef PARSE_EVENTS_H
#define PARSE_EVENTS_H

#include "parse/effects.h"

/* `code` is one statement, or all that a macro expands to, and `extent` is where it is written. */
struct event *read_event(struct prover *prover, cursors code, struct extent extent);

#endif
