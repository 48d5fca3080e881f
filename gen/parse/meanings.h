/* What a library's macros stand for, in this configuration or in any other. */
#ifndef PARSE_MEANINGS_H
#define PARSE_MEANINGS_H

#include "parse/clang.h"

/* Sets of words: each keyword or standard macro, and the macros that lead to it. */
struct meanings {
    struct map device, forced_inline, assertion;
};

struct meanings read_meanings(const struct parser *parser);

bool may_be_for_device(struct parser *parser, const struct meanings *meanings, CXCursor definition);
bool is_forced_inline(struct parser *parser, const struct meanings *meanings, CXCursor definition);
bool is_assertion(struct parser *parser, const struct meanings *meanings, CXCursor statement);

#endif
