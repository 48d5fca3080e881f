/* What a call does to ranges: one of NVTX or Kokkos, or of a macro, function or class that leads
 * there. */
#ifndef CHECK_OPENERS_H
#define CHECK_OPENERS_H

#include "check/names.h"
#include "plan/settings.h"

enum effect {
    PUSHES = 1,
    POPS = 2,
    STARTS = 4,
    ENDS = 8,
    MARKS = 16,
    HOLDS = 32, /* an object has the range until its block ends */
    HOLDS_UNIQUE = 64
};

struct opening {
    unsigned effects;
    const char *opener; /* as it was written */
    bool is_macro;
    bool is_elsewhere;            /* the function that is called has the name, and not the call */
    const struct token *variable; /* that holds it, or null */
    const struct token *end;
    struct name name;
    struct settings settings; /* the level, colour and domain */
    const char *other_work;   /* what it does besides, or null */
    const char *fault;        /* why no annotation can say the same, or null */
};

/* Of what starts where `naming->before` ends. It has no effects if that is no opener. */
struct opening read_opening(const struct naming *naming, const struct token *end);

/* Whether a function is there to open or to close its caller's range. */
bool is_opener(const struct context *function);

#endif
