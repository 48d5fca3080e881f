/* A library's files, and what the parses found in them. */
#ifndef MIGRATE_LIBRARY_H
#define MIGRATE_LIBRARY_H

#include "migrate/tokens.h"

typedef LIST(const struct statement *) statements;
typedef LIST(tokens) definitions;

struct library {
    LIST(const struct code *) files;
    struct map by_path, sources;
    struct map statements; /* from a real path to its `statements`, in the order of the text */
    struct map macros;     /* from a name to all its definitions */
    struct map expansions; /* from a macro to the set of words that it leads to */
    struct map leads;      /* see leads.h */
    strings openers;       /* from --range */
    struct map used_openers, pairings;
};

/* The function that is being read. */
struct context {
    struct library *library;
    const struct code *code;
    const char *function; /* its qualified name */
};

/* Reads these paths, and the unit's other files that may define an opener. Null if none of them can
 * have a range. */
struct library *read_library(const struct unit *unit, strings paths, strings openers);
const struct code *code_of(struct library *library, const char *path);

/* Those that start in the extent, from every parse. */
statements statements_in(const struct context *context, struct extent extent);

/* Whether a parse with the user's own flags went through this offset. */
bool is_parsed(const struct library *library, const struct code *code, unsigned offset);

/* Whether the code only declares and reads, as do all the functions that it calls. It then has no
 * range, changes no value, and takes no time to speak of. */
bool is_idle(const struct context *context, struct phrase code);

/* Whether any parse found something that removing the code would lose. */
bool has_work(const struct context *context, struct phrase code);

bool is_macro(const struct library *library, const struct token *token);

/* Whether the token is the word, or a macro that leads to it under any definition. The macros of
 * --range are not followed. */
bool may_stand_for(struct library *library, const struct token *token, const char *word);

#endif
