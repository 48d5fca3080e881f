/* Has libclang split a file into tokens. */
#ifndef PARSE_LEX_H
#define PARSE_LEX_H

#include "parse/code.h"

/* Each file is read once, whichever thread asks. Null if it cannot be read. */
const struct code *lex_file(const char *path, const char *real_path);

/* The same, but it keeps no tokens. A file that cannot be read has an empty sketch. */
const struct sketch *sketch_file(const char *real_path);
const struct sketch *sketch_text(buffer text);

#endif
