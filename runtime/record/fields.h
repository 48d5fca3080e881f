/* Writes the fields of one event in the timeline. */
#ifndef NVGEN_FIELDS_H
#define NVGEN_FIELDS_H

#include "names.h"
#include "text.h"
#include "trace_format.h"

/* A field's name, such as "corners[2].x". */
struct key {
    const struct key *outer;
    const char *name; /* null for an array's element */
    size_t number;    /* follows the name, if that is null or empty or this is not 0 */
    bool is_hidden;
};

struct fields {
    const struct name *domain;
    char *at, *end;
    bool is_full;
};

void fields_add_number(struct fields *fields, const struct key *key, enum trace_field type,
                       uint64_t bits);
void fields_add_text(struct fields *fields, const struct key *key, struct text text);

/* In hexadecimal. */
void fields_add_bytes(struct fields *fields, const struct key *key, const char *bytes,
                      size_t count);

/* Adds "|" and a word to the text that was added last. */
void fields_add_flag(struct fields *fields, const struct key *key, const char *word);

/* Counts a problem: "field NAME" and the reason. */
void fields_lose(const struct fields *fields, const struct key *key, const char *reason);

#endif
