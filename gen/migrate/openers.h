/* What a call does to ranges: one of NVTX or Kokkos, or of a macro, function or class that leads
 * there. */
#ifndef MIGRATE_OPENERS_H
#define MIGRATE_OPENERS_H

#include "migrate/names.h"
#include "plan/settings.h"

struct opening {
    unsigned effects;
    const char *opener; /* as it was written */
    bool is_macro;
    bool is_elsewhere; /* the function that is called has the name, and not the call */
    bool is_governed;  /* it is part of an if or a loop, with no braces around it */
    bool is_embedded;  /* it is inside a larger statement */
    bool in_opener;    /* its function opens or closes a range for the caller */
    bool may_pop;      /* it has no definition that tells, and no argument */
    strings declared;  /* the names that the statement declares */
    const char *used;  /* one of those that later code refers to, or null */
    const struct token *end;
    struct name name;
    struct settings settings; /* the level, colour, domain and category */
    struct formula condition, payload;
    const char *other_work; /* what it does besides, or null */
    const char *fault;      /* why no annotation can say the same, or null */
};

/* Of what starts where `naming->before` ends. It has no effects if that is no opener. */
struct opening read_opening(const struct naming *naming, const struct token *end);

#endif
