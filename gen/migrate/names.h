/* The name of a hand-written range, as constant text and values. */
#ifndef MIGRATE_NAMES_H
#define MIGRATE_NAMES_H

#include "migrate/library.h"

struct value {
    const char *before; /* the text between the last value and this */
    struct phrase code;
    enum { AS_TEXT, AS_C_STRING, AS_NUMBER } form;
    const char *cast; /* the type with which show= gives the same, or null */
};

struct name {
    const char *start; /* the text before the first value */
    LIST(struct value) values;
    const char *text;  /* all of it, with {code} for a value */
    bool is_function;  /* it starts with __func__ */
    bool is_inexact;   /* it has the function's name in a form that only a compiler knows */
    const char *fault; /* why show= cannot give the same, or null */
    phrases variables; /* the declarations of the local strings that it was read through */
};

/* Where a name is written. */
struct naming {
    const struct context *context;
    struct phrase before; /* the function's body so far */
    bool in_lambda;
};

/* Splits a range's name into constant text and values. A piece of code may be a local string, or a
 * concatenation such as "step " + std::to_string(n). */
struct name read_name(const struct naming *naming, const struct event *event);

/* Its start, less what leads up to a value: "solve" of "solve(n = ". */
const char *stem_of(const struct name *name);

/* The declaration of a name in a block that is still open at the phrase's end, or nothing. */
struct phrase declaration_of(struct phrase before, const char *name);

#endif
