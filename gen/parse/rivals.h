/* Whether a template's arguments could choose other code than the declaration that a call names. */
#ifndef PARSE_RIVALS_H
#define PARSE_RIVALS_H

#include "parse/callees.h"

struct rivals {
    struct map specialized; /* the templates, and their members, that have a specialization */
    struct map by_name;     /* the `cursors` of the functions that are no members */
};

/* Looks through all of a parse but the system's headers. */
struct rivals find_rivals(struct parser *parser);

bool has_specialization(struct rivals *rivals, CXCursor declaration);

/* Whether the lookup by the arguments' types could find a function that the call does not list. */
bool has_other_overload(const struct rivals *rivals, const struct invocation *call);

#endif
