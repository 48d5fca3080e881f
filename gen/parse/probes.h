/* Has clang check the annotations' expressions and give their types. Each becomes the last
 * parameter's type in a declaration on a line of its own, so an error's line tells whose it is. */
#ifndef PARSE_PROBES_H
#define PARSE_PROBES_H

#include "parse/clang.h"

void write_probes(buffer *text, probes list, enum language language);
void read_probes(struct parser *parser);

#endif
