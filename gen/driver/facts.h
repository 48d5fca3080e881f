/* The way to the parser, through the cache of its results. */
#ifndef DRIVER_FACTS_H
#define DRIVER_FACTS_H

#include "host/watches.h"
#include "parse/unit.h"

/* What the cache has of one parse. */
struct facts {
    struct watches watches;
    struct unit *unit;
    LIST(struct probe) answers; /* to the request's probes, less their functions */
};

/* Loads the parser, and with it libclang. Null after an error. */
const struct parser_module *load_parser(void);

/* From here on, the parses of an overlay are kept in the cache and taken from it. The parser must
 * be loaded. */
void keep_facts(void);

/* Removes what no run in this working directory has used for a week. */
void remove_old_facts(void);

/* The unit that the parser gives for this request, whose probes get their answers too. Any number
 * of threads may be in it. */
struct unit *parse_or_recall(const struct parse_request *request);

/* Adds what the parses of this process have read and looked for, whether they were recalled or not.
 * False if a flag may have made one of them look elsewhere too. */
bool add_dependencies_of_parses(struct dependencies *seen);

#endif
