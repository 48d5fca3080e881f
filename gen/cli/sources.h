/* Finds the language and the flags in which the FILEs parse. */
#ifndef CLI_SOURCES_H
#define CLI_SOURCES_H

#include "parse/unit.h"

/* Each FILE as an #include spells it. Reports those that cannot be included. */
strings spell_includes(strings files);

/* Ends the program if they do not parse. The request's flags become those that the wrappers need.
 */
const struct unit *read_sources(struct parse_request *request);

#endif
