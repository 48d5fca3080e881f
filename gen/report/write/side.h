/* One side of a diff: one run, or several of the same command. */
#ifndef REPORT_WRITE_SIDE_H
#define REPORT_WRITE_SIDE_H

#include "report/read/input.h"

struct side {
    inputs runs;
    inputs counted;              /* those that the figures come from */
    const struct profile *least; /* has each figure's least; it has no tree */
    struct map spreads;          /* of each range over those runs */
};

struct side side_of(inputs runs);

/* Says what a run's figures are of: "a whole run", or "the window" and which. */
const char *extent_of(const struct profile *run);

/* These two take one of the least profile's ranges. */
bool is_in_every_run(const struct side *side, const struct range *range);
uint64_t highest_total_ns(const struct side *side, const struct range *range);

/* Equal for the same range in two profiles. */
const char *key_of_range(const struct range *range, bool with_kind);

#endif
