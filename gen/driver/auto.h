/* Plans the wrappers of the libraries that --auto finds. */
#ifndef DRIVER_AUTO_H
#define DRIVER_AUTO_H

#include "driver/job.h"
#include "driver/survey.h"

struct found {
    jobs list;     /* a library's jobs with a header come before the one by its symbols */
    strings notes; /* why a library is left out, or does not get its shipped rules */
    struct dependencies seen; /* what decides whether it gets them, besides its parses */
};

/* The calls between the objects that the survey has seen. Those of the programs come first. This
 * and the next are false after an error. */
bool plan_found(const struct survey *survey, struct found *found);

/* All the functions of one library, since its table serves every program. */
bool plan_library(const struct survey *survey, const char *path, bool with_shipped_rules,
                  struct found *found);

/* The names of the shipped rules that are about that library. */
strings shipped_rules_for(const char *path);

const char *note_on_allocator(const char *path);

/* "12 functions of z, pcre2-8"; null if none is wrapped. */
const char *summary_of_found(struct found found);

#endif
