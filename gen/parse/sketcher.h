/* Makes a file's sketch from libclang's tokens, which it takes one at a time. */
#ifndef PARSE_SKETCHER_H
#define PARSE_SKETCHER_H

#include "parse/code.h"

struct sketcher *start_sketch(struct sketch *sketch);

/* Whether the next token matters only if it is a brace. */
bool is_inside_block(const struct sketcher *sketcher);

void sketch_token(struct sketcher *sketcher, struct token token);

/* Takes a directive's tokens, and the branch that is open after it. */
void sketch_directive(struct sketcher *sketcher, tokens line, const struct conditional *branch);

/* The tokens from that index on, with one space for each gap or comment. */
const char *spell_from(tokens list, size_t first);

#endif
