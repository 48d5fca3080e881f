/* Finds the language and the flags in which the FILEs parse. */
#ifndef DRIVER_SOURCES_H
#define DRIVER_SOURCES_H

#include "parse/unit.h"

/* Each FILE as an #include spells it. Reports those that cannot be included. */
strings spell_includes(strings files);

/* Ends the program if they do not parse. The request's flags become those that the wrappers need.
 */
const struct unit *read_sources(struct parse_request *request);

/* The standard that a C++ parse fell back on, or null if the user chose one. */
const char *implied_standard(const struct unit *unit, strings flags);

/* Parses them again with the expressions, if there are any, and reports their errors. */
void probe_sources(const struct unit *unit, struct parse_request request, probes list);

#endif
