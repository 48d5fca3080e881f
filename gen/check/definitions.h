/* What a library's text defines, by name: all that a range may be opened through. */
#ifndef CHECK_DEFINITIONS_H
#define CHECK_DEFINITIONS_H

#include "check/tokens.h"

enum definition_kind { MACRO, FUNCTION, CLASS, ALIAS, VARIABLE };

struct parameter_text {
    const char *name;
    struct phrase fallback; /* its default */
    bool is_pack;
};

typedef LIST(struct parameter_text) parameter_texts;

struct defined {
    enum definition_kind kind;
    const char *name; /* a function's is qualified */
    const struct code *code;
    struct phrase body; /* or the value; a function's has its member initializers */
    bool takes_arguments;
    parameter_texts parameters, template_parameters;
    struct opening *summary; /* openers.c keeps it */
    struct defined *next;    /* of the same unqualified name */
};

struct library {
    LIST(struct code *) files;
    struct map by_path, by_name;
    strings openers; /* from --range */
    struct map used_openers;
};

/* Of the unit's files in scope, and the others that are not the system's. */
struct library *read_library(const struct unit *unit, strings openers);
const struct code *code_of(struct library *library, const char *path);

/* All of one unqualified name, in a chain. */
struct defined *definitions_of(const struct library *library, const char *name);

/* Where a name is looked up from. */
struct context {
    struct library *library;
    const struct code *code;
    const char *function; /* its qualified name */
};

bool can_mean(const struct context *context, const char *written, const char *qualified);

/* The value of a variable or an object-like macro, if the library gives it only one. */
struct phrase value_of(const struct library *library, struct phrase name);

/* Its body with the arguments in place. A macro's are expanded by the caller. */
tokens substitute(const struct defined *definition, struct phrase body, parameter_texts names,
                  phrases arguments, phrases expanded);

#endif
