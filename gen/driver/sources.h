/* Parses the FILEs, as often as their configurations need. */
#ifndef DRIVER_SOURCES_H
#define DRIVER_SOURCES_H

#include "driver/request.h"

/* How the parses differ. */
struct variations {
    configurations configurations;
    struct database_flags database;
};

/* Each FILE as an #include spells it. Reports those that cannot be included. */
strings spell_includes(strings files);

/* Null if errors leave nothing to go on with. Those that an overlay survives get one
 * line, unless it `reports_errors`. The request's flags become those that the wrappers need. */
const struct unit *read_sources(struct parse_request *request, const struct variations *variations,
                                bool reports_errors);

/* Parses them again with the expressions, if there are any, and reports their errors. */
void probe_sources(const struct unit *unit, struct parse_request request, probes list);

#endif
