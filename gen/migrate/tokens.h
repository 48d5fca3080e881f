/* Runs of libclang's tokens, for finding the text that an edit replaces. */
#ifndef MIGRATE_TOKENS_H
#define MIGRATE_TOKENS_H

#include "parse/code.h"

/* Tokens in a row. */
struct phrase {
    const struct token *first, *end;
};

typedef LIST(struct phrase) phrases;

#define each_token(at, phrase)                                                                     \
    for (const struct token *at = (phrase).first; at && at < (phrase).end; at++)

static inline struct phrase phrase_of(tokens list)
{
    return (struct phrase){list.items, list.items ? list.items + list.count : NULL};
}

static inline bool is_empty(struct phrase phrase)
{
    return phrase.first >= phrase.end;
}

/* The words have a space before and after each. */
static inline bool is_among(const struct token *token, const char *words)
{
    return token->text && is_listed(words, token->text, strlen(token->text));
}

static inline bool is(const struct token *token, const char *text)
{
    return token->text && equal(token->text, text);
}

bool is_identifier(const struct token *token);
bool is_string(const struct token *token);

/* The tokens that start within the extent. */
struct phrase tokens_in(const struct code *code, struct extent extent);

/* Past a token, and all that it brackets. */
const struct token *after_group(const struct token *at, const struct token *end);

/* What the bracket at `at` holds. */
struct phrase inside(const struct token *at, const struct token *end);

/* Up to the first of the words outside brackets. */
struct phrase until(const struct token *at, const struct token *end, const char *words);

/* The parts between separators outside brackets and template arguments. */
phrases split_at(struct phrase phrase, const char *separator);

/* Null if there is none. */
const struct token *find_token(struct phrase phrase, const char *text);

/* Whether it has an operator that changes something, such as ++. */
bool has_assignment(struct phrase phrase);

/* On one line. */
const char *spell(struct phrase phrase);

/* As in a::b<T>::c. */
struct qualified {
    const char *name; /* less template arguments */
    const struct token *end;
};

struct qualified read_qualified(const struct token *at, const struct token *end);

#endif
