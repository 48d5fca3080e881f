/* What clang's errors mean for a run, and how they are told. */
#ifndef DRIVER_COMPLAINTS_H
#define DRIVER_COMPLAINTS_H

#include "parse/unit.h"

/* A guard needs a body's place and name. A wrapper needs sound types. */
bool can_go_on(const struct unit *unit, bool is_overlay);

void report_complaints(const struct unit *unit, bool with_errors);

/* In one line, once the unit has its lost functions. */
void summarize_errors(const struct unit *unit);

/* For an overlay that cannot go on: notes each FILE that may only gather other headers. */
void advise_roots(const struct unit *unit);

#endif
