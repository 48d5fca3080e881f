/* Has clang check an overlay's expressions where they will be: inside the bodies. Each is a
 * typedef's, on a line whose number tells whose it is. */
#ifndef PARSE_BODY_PROBES_H
#define PARSE_BODY_PROBES_H

#include "parse/clang.h"

typedef LIST(struct CXUnsavedFile) unsaved_files;
void write_body_probes(unsaved_files *files, probes list);
void read_body_probes(struct parser *parser, probes *list);

#endif
