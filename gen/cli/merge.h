/* Joins the parses of an overlay's translation units. */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include "parse/unit.h"

typedef LIST(struct unit *) units;

/* Each source, annotation and function once, and each function with its body from wherever that is.
 */
struct unit *merge_units(units parts);

#endif
