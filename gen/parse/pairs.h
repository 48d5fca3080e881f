/* How the names of --range follow each other in a library's blocks. */
#ifndef PARSE_PAIRS_H
#define PARSE_PAIRS_H

#include "parse/code.h"

/* From the unqualified name of each of the openers to its `struct pairing`. */
struct map pair_openers(const struct code *const *files, size_t count, strings openers);

#endif
