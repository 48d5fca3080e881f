/* Where a guard's declaration can go in a block. */
#ifndef PARSE_BLOCKS_H
#define PARSE_BLOCKS_H

#include "parse/clang.h"

/* These give false if the opening brace comes from a macro. */
bool read_block(struct parser *parser, const struct file *file, CXCursor compound,
                struct block *block);
bool read_try_block(struct parser *parser, const struct file *file, CXCursor definition,
                    CXCursor statement, struct block *block);

#endif
