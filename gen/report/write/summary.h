/* What is said about a run as a whole. The text, the JSON and the page all take it from here. */
#ifndef REPORT_WRITE_SUMMARY_H
#define REPORT_WRITE_SUMMARY_H

#include "report/read/profile.h"

/* The figures stand in the order of their rows. */
enum figure {
    WALL_TIME,
    PARALLEL_TIME,
    OUTSIDE_TIME,
    ABSENT_TIME,
    DOMAIN_TIME,
    RECORDING_TIME,
    GPU_TIME
};
extern const char *const figure_names[];

struct summary_row {
    enum figure figure;
    const char *name;
    uint64_t ns;
};

typedef LIST(struct summary_row) summary_rows;

/* The times are those of a mean rank. The wall time and the parallel time together are the sum of
 * the rows after them, but for the GPU's. */
summary_rows summary_of(const struct profile *profile);
const char *summary_title(const struct profile *profile, bool has_ranks);

/* The sentence that says what percentages are of. */
const char *meaning_of_shares(const struct profile *profile);

/* What a reader of the figures must know. */
strings notes_of(const struct profile *profile);

/* Gives a part's name, such as "rank 1, process 70, thread 72 (worker)". */
const char *name_of_part(struct part part);

/* Whether the command is still running, was killed, or has no recorded end. */
bool is_unfinished(const struct profile *profile);

/* Gives the rest of a sentence about the run: "is still running", "ended with status 3". */
const char *how_it_ended(const struct profile *profile);

#endif
