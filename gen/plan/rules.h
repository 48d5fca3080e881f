/* Rules files: annotations that are kept outside the header. */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "base/map.h"
#include "plan/words.h"

/* Before a pattern or a name, it makes that a label. A namespace of that name has a second colon.
 */
#define LABEL_MARK "label:"

static inline bool is_of_label(const char *text)
{
    return starts_with(text, LABEL_MARK) && !starts_with(text, LABEL_MARK ":");
}

/* A `*` is a pointer or a wildcard, so a rule takes only the overloads that fit it best. */
enum fit { FITS_NOT, FITS_AS_GLOB, FITS_BUT_FOR_QUALIFIERS, FITS_EXACTLY };

struct rule {
    const char *pattern;
    size_t literal_length;  /* of its start, before any wildcard */
    const char *parameters; /* those of the overloads that it picks, with no spaces; or null */
    enum fit best_fit;      /* among those of its name */
    struct settings settings;
    struct place place;
    bool matched;
};

struct rules {
    const char *path;
    bool is_shipped;      /* it serves many versions of its library, so a rule may be idle */
    bool has_overloads;   /* some pattern has parameters */
    bool has_labels;      /* some pattern is for labels */
    struct settings file; /* from its `file` lines */
    LIST(struct rule) list;
    /* To lists of them: from an exact name, and from a piece of plain text in a pattern. */
    struct map by_name, by_piece;
    LIST(size_t) piece_lengths;
};

typedef LIST(struct rule *) rule_list;

typedef LIST(struct rules *) rules_files;

/* Reports each mistake. */
struct rules *read_rules(const char *path);

bool rule_matches(const struct rule *rule, const char *qualified_name);

enum fit fit_of(const struct rule *rule, const char *parameter_list);

/* Those that match any of the names, in the file's order. It does not try every rule. */
rule_list rules_matching(const struct rules *rules, strings names);

static inline bool rule_is_literal(const struct rule *rule)
{
    return !rule->pattern[rule->literal_length];
}

/* What patterns may have meant. */
struct candidates {
    strings libraries, names, overloads, labels;
};

/* Once all the plans that use them are made. */
bool has_idle_rules(const struct rules *rules);
void warn_of_idle_rules(const struct rules *rules, const struct candidates *candidates);

#endif
