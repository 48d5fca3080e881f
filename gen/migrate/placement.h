/* Which of a function's hand-written ranges becomes its annotation, and which cannot be a phase. */
#ifndef MIGRATE_PLACEMENT_H
#define MIGRATE_PLACEMENT_H

#include "migrate/ranges.h"

static inline bool is_migrated(const struct range *range)
{
    return !range->reason && range->opening.effects != MARKS;
}

/* Gives reasons to those that must stay, and returns the one around the whole body, or null. */
struct range *place_ranges(const struct host *host);

/* The #if around a statement, if it holds nothing but ranges; or null. */
const struct conditional *switch_around(const struct host *host, struct phrase statement);

/* The first token from `at` on that is in no migrated range's statements. */
const struct token *next_kept(const struct host *host, const struct token *at);

/* Whether the body has an object whose destructor has a range, and so tells where another ends. */
bool has_ranged_destructor(const struct host *host, struct phrase code);

/* One that stays, and that an object of the same block holds around this one; or null. */
const struct range *object_around(const struct host *host, const struct range *range);

#endif
