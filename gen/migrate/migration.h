/* The annotations and phases that replace hand-written ranges. */
#ifndef MIGRATE_MIGRATION_H
#define MIGRATE_MIGRATION_H

#include "base/edits.h"
#include "migrate/placement.h"

struct rewrite {
    const struct code *code;
    edits edits;
};

typedef LIST(struct rewrite) rewrites;

/* Gives each range a new label or a reason. It can be repeated, once more of them have reasons. */
rewrites migrate_ranges(const struct plan *plan, hosts list, bool keeps_labels);

#endif
