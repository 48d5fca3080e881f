/* Joins the parses of an overlay's translation units. */
#ifndef DRIVER_MERGE_H
#define DRIVER_MERGE_H

#include "parse/unit.h"

typedef LIST(struct unit *) units;

/* Each source, annotation and function once, and each function with its body from wherever that is.
 */
struct unit *merge_units(units parts);

#endif
