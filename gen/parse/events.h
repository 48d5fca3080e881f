/* The name and the attributes that a statement gives to its range, and when it does so. */
#ifndef PARSE_EVENTS_H
#define PARSE_EVENTS_H

#include "parse/effects.h"

/* `code` is one statement, or all that a macro expands to. */
struct event *read_event(struct prover *prover, cursors code, const struct file *file,
                         const struct statement *statement);

#endif
