/* What code does to ranges, and whether it does anything else. */
#ifndef PARSE_EFFECTS_H
#define PARSE_EFFECTS_H

#include "parse/callees.h"
#include "parse/code.h"
#include "parse/rivals.h"

struct summary {
    unsigned effects;
    const char *work; /* the first thing that it does besides, or null */
    bool writes;      /* it is known to change something that outlasts it */
    bool writes_this; /* it changes its own object, which is work unless that goes with it */
    bool is_busy;     /* it has a range, or work whatever a template's arguments are */
    bool is_unresolved, returns;
    cursors callees; /* the definitions that it runs directly */
};

/* What is known of one parse's functions. */
struct prover {
    struct parser *parser;
    const struct map *pairings; /* see pairs.h */
    struct rivals rivals;
    struct map summaries;
    struct map errors;  /* from a real path to the `offsets` of the errors in that file */
    struct map handles; /* from a variable to the call that gives it an NVTX domain */
};

typedef LIST(unsigned) offsets;

/* Of statements that would be removed together. They own the variables declared in the extent. */
struct summary summarize(struct prover *prover, cursors code, struct extent extent);
const struct summary *summary_of(struct prover *prover, CXCursor definition);

#endif
