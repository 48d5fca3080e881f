/* Has libclang split a file into tokens. */
#ifndef PARSE_LEX_H
#define PARSE_LEX_H

#include "parse/code.h"

/* Each file is read once, whichever thread asks. Null if it cannot be read. */
const struct code *lex_file(const char *path, const char *real_path);

#endif
