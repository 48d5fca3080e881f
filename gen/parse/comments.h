/* Binds annotations from tokens: libclang's own comments drop trailing ones and reach across blank
 * lines. */
#ifndef PARSE_COMMENTS_H
#define PARSE_COMMENTS_H

#include "parse/clang.h"

void read_annotations(struct parser *parser, struct file *file);

#endif
