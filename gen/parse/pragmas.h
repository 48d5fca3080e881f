/* The pragmas that govern a statement or a function, OpenMP's and OpenACC's above all. They are
 * read from the text: libclang shows nothing inside a construct that it has understood. */
#ifndef PARSE_PRAGMAS_H
#define PARSE_PRAGMAS_H

#include "parse/clang.h"

/* For each directive of the preprocessor in turn, and then once for each file. */
void note_macro(struct parser *parser, CXCursor cursor);
void read_pragmas(struct file *file);

/* Whether it has one of the words, outside its clauses' parentheses. */
bool says(const struct pragma *pragma, const char *words);

bool governs(const struct pragma *pragma, unsigned offset);
bool takes_statement(const struct pragma *pragma);
bool offloads_statement(const struct pragma *pragma);

#endif
