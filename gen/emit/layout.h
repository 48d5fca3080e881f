/* Which files standalone headers consist of, and where each goes under DIR/include. */
#ifndef EMIT_LAYOUT_H
#define EMIT_LAYOUT_H

#include "plan/plan.h"

struct placed_file {
    const char *path; /* the original's */
    const char *name; /* under DIR/include */
    const char *link; /* the name of what it leads to, if it stays a link */
};

struct layout {
    LIST(struct placed_file) files;
    struct map by_name;  /* to the paths */
    strings directories; /* a file that is added to one of these belongs in it */
};

/* `guarded` is a set of real paths. */
struct layout make_layout(const struct plan *plan, const struct map *guarded);

/* The name of a real path under DIR/include, or null if it has no place there. */
const char *standalone_name(const struct plan *plan, const char *path);

/* Whether a FILE is a source, which makes it a compiled library. */
bool has_sources(const struct plan *plan);

#endif
