/* Runs libclang over one made-up file that includes every FILE. */
#ifndef PARSE_INVOKE_H
#define PARSE_INVOKE_H

#include "parse/clang.h"

/* False if clang refuses the flags. */
bool invoke_clang(struct parser *parser, CXIndex index);

#endif
