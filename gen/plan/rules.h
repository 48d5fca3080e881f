/* Rules files: annotations that are kept outside the header. */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "plan/words.h"

struct rule {
    const char *pattern;
    size_t literal_length; /* of its start, before any wildcard */
    struct settings settings;
    struct place place;
    bool matched;
};

struct rules {
    const char *path;
    struct settings file; /* from its `file` lines */
    LIST(struct rule) list;
};

typedef LIST(struct rules *) rules_files;

/* Reports each mistake. */
struct rules *read_rules(const char *path);

bool rule_matches(const struct rule *rule, const char *qualified_name);

static inline bool rule_is_literal(const struct rule *rule)
{
    return !rule->pattern[rule->literal_length];
}

/* Once all the plans that use them are made. */
void warn_of_idle_rules(const struct rules *rules);

#endif
