/* Summarizes each statement of one parse's bodies. */
#ifndef PARSE_STATEMENTS_H
#define PARSE_STATEMENTS_H

#include "parse/code.h"
#include "parse/parser.h"

/* A declaration or a statement that a range is opened or closed through. */
struct dependency {
    const struct file *file;
    struct extent extent; /* the code of it that runs; empty for a mere name */
    const char *name;     /* null for a statement */
    bool is_opener;
};

typedef LIST(struct dependency) dependencies;

/* Adds the statements to `unit`, which may be that of another parse of the same files. `condition`
 * names an #if branch that this parse was made for, or is null. */
dependencies read_statements(struct parser *parser, struct unit *unit, const char *condition,
                             const struct map *pairings);

#endif
