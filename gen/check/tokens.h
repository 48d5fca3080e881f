/* A file as tokens, in all its #if branches: a range macro is often empty in the one that a parse
 * sees. */
#ifndef CHECK_TOKENS_H
#define CHECK_TOKENS_H

#include "parse/unit.h"

/* One branch of an #if. */
struct conditional {
    const struct conditional *parent;
    struct extent opening, closing; /* the directives around it */
    size_t first, end;              /* its tokens */
    bool has_others;                /* an #else or an #elif, or other directives inside */
};

struct token {
    const char *text;
    unsigned start, end, line, column;
    const struct conditional *branch;
    bool is_spaced;
    bool is_governed; /* by a #pragma before it */
    bool is_given;    /* in an expansion: it is from the arguments where the range is opened */
    bool is_expanded; /* it is from a macro's definition */
    bool is_final;    /* the name of the macro that it is from */
};

typedef LIST(struct token) tokens;

/* Tokens in a row. */
struct phrase {
    const struct token *first, *end;
};

typedef LIST(struct phrase) phrases;

struct code {
    const char *path, *real_path;
    buffer text;
    tokens tokens;
    LIST(tokens) macros; /* what follows each #define */
};

struct code *read_code(const char *path, const char *real_path);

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
bool looks_like_macro(const struct token *token);

/* Whether the text holds one of the words, in any letter case. */
bool holds_any(const char *text, const char *words);

/* The tokens that start within the extent. */
struct phrase tokens_in(const struct code *code, struct extent extent);

/* Past a token, and all that it brackets. */
const struct token *after_group(const struct token *at, const struct token *end);

/* What the bracket at `at` holds. */
struct phrase inside(const struct token *at, const struct token *end);

/* Up to the first of the words outside brackets. */
struct phrase until(const struct token *at, const struct token *end, const char *words);

/* The parts between separators outside brackets; with `angles`, outside template arguments too. */
phrases split_at(struct phrase phrase, const char *separator, bool angles);

/* Null if there is none. */
const struct token *find_token(struct phrase phrase, const char *text);

/* On one line. */
const char *spell(struct phrase phrase);

/* As in a::b<T>::c. */
struct qualified {
    const char *name;        /* less template arguments */
    struct phrase arguments; /* the last of those */
    const struct token *end;
};

struct qualified read_qualified(const struct token *at, const struct token *end);

/* "c" of "a::b::c". */
const char *last_part(const char *name);

#endif
