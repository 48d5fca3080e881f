/* Places the `phase` annotations among a body's statements. */
#ifndef PARSE_STEPS_H
#define PARSE_STEPS_H

#include "parse/clang.h"

void read_steps(struct parser *parser, const struct file *file, CXCursor statement,
                struct body *body);

#endif
