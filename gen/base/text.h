/* Strings in the arena. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

#include <string.h>
#include <strings.h>

#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Bytes that grow; `text_of` gives them with a terminator. */
typedef LIST(char) buffer;

void append_bytes(buffer *out, const char *bytes, size_t size);
void append(buffer *out, const char *text);
void appendf(buffer *out, const char *pattern, ...) PRINTF(2);

static inline const char *text_of(buffer in)
{
    return in.items ? in.items : "";
}

char *copy_bytes(const char *bytes, size_t size);
char *copy(const char *text);
char *format(const char *pattern, ...) PRINTF(1);
const char *join(strings list, const char *separator);

/* A new list, with the items of both. */
strings concatenated(strings first, strings second);

/* "a, b and 3 more", for the first `most`. */
const char *join_first(strings list, size_t most);

/* The pieces between separators, less the empty ones. */
strings split(const char *text, const char *separators);

/* As a shell splits words, with quotes and backslashes, and with no expansion. */
strings split_words(const char *text);

static inline bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix);

/* A letter, digit, '_', '$' or part of a character beyond ASCII. */
bool is_name_byte(char byte);

/* How many such bytes the text starts with. */
size_t name_length(const char *text);

/* With '_' for each byte that is no letter or digit. */
const char *as_identifier(const char *text);

/* And blanks. */
const char *skip_comments(const char *at);

/* Whether the name is in the code, and not only as part of a longer one. */
bool mentions(const char *code, const char *name);

/* The list has a space before and after each of its words. */
bool is_listed(const char *list, const char *word, size_t length);

/* The position of `word` in a null-ended array, in any letter case, or -1. */
int index_of(const char *const *words, const char *word);

/* "; did you mean 'x'?" where one of the null-ended words is close, else null. */
const char *suggest(const char *const *words, const char *word);

/* Up to three of the texts, the most alike first. */
strings nearest(strings texts, const char *text);

bool is_utf8(const char *text);

/* The text itself if it is UTF-8. Other bytes are taken as Latin-1. */
const char *as_utf8(const char *text);

/* As UTF-8 with no control characters, for one line of a terminal. */
const char *printable(const char *text);

/* "1 file", "2 files". */
const char *counted(uint64_t count, const char *noun);

uint64_t hash_bytes(const void *bytes, size_t size);

#endif
