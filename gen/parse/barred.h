/* The bodies that run where the runtime cannot: on an offload device, or before the process is set
 * up. So does all that they call. */
#ifndef PARSE_BARRED_H
#define PARSE_BARRED_H

#include "parse/clang.h"

void find_barred_bodies(struct parser *parser);

/* Null if it may have a guard. */
const struct reason *why_barred(struct parser *parser, CXCursor definition);

#endif
