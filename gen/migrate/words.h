/* The words of the annotation or the phase that says what a hand-written range said. */
#ifndef MIGRATE_WORDS_H
#define MIGRATE_WORDS_H

#include "migrate/ranges.h"

struct labeling {
    bool keeps_labels; /* from --keep-labels */
    struct map owners; /* from each label to the function that has it */
};

/* What a function's phases inherit. */
struct outer {
    const struct range *range; /* the one around the whole body, or null */
    const char *label;
    struct settings settings;
};

/* Both give the range its new label. The first makes the range the `outer` one. */
strings annotation_words(struct labeling *labeling, const struct host *host, struct range *range,
                         struct outer *outer);
strings phase_words(const struct labeling *labeling, const struct host *host, struct range *range,
                    struct outer outer);

bool is_parameter(const struct host *host, const char *name);

#endif
