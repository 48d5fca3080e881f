/* The hand-written ranges in each function, and where each ends. */
#ifndef MIGRATE_RANGES_H
#define MIGRATE_RANGES_H

#include "migrate/openers.h"
#include "plan/site.h"

struct range {
    struct opening opening;
    struct place place;
    struct phrase statement, block; /* the block with its braces */
    struct phrase pop;              /* nothing where the block's end ends it */
    phrases early_pops;             /* before a return */
    phrases gotos;
    const char *closer; /* the name of its pop, if that has other work as well as the opener */
    const char *label;  /* the new one, once it is migrated */
    unsigned line, last_line; /* of its annotation, in the new text */
    const char *reason;       /* why it must stay, or null */
    bool is_unproven; /* that reason is the opener's other work, which --range would excuse */
};

/* The options that would excuse the other work of a range's opener and of its pop. */
static inline const char *options_for(const struct range *range)
{
    return format("--range %s%s%s", range->opening.opener, range->closer ? " --range " : "",
                  range->closer ? range->closer : "");
}

/* A function that has some. */
struct host {
    const struct site *site; /* null if no parse saw it */
    struct context context;
    const struct plan *plan;
    const struct map *ranged; /* the unqualified names of the functions that have ranges */
    struct phrase body;
    LIST(struct range) ranges; /* marks too */
};

typedef LIST(struct host) hosts;

static inline struct phrase code_before(const struct host *host, const struct range *range)
{
    return (struct phrase){host->body.first, range->statement.first};
}

/* In the files in scope, and those under the roots that no FILE includes. The plan is one that was
 * made for its labels, and the openers are those of --range. */
hosts find_ranges(const struct plan *plan, strings openers);

/* Whether a phrase is `return` with a value that runs no code, up to its `;`. */
bool is_plain_return(struct phrase statement);

#endif
