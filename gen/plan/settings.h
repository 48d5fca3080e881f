/* What annotations and rules can say. */
#ifndef PLAN_SETTINGS_H
#define PLAN_SETTINGS_H

#include "base/diagnostics.h"

/* In each, 0 means that nobody has said. */
enum kind { KIND_UNSET, KIND_SCOPED, KIND_UNIQUE, KIND_MARK, KIND_SKIP };
enum answer { ANSWER_UNSET, ANSWER_YES, ANSWER_NO };
enum level { LEVEL_UNSET, LEVEL_USER, LEVEL_API, LEVEL_INTERNAL, LEVEL_ALL };

/* An expression as it was written, with the name of its field or span if it has one. */
struct term {
    const char *name;
    const char *code; /* null for the `*` of args= and show= */
    struct place place;
    const struct term *count; /* where the code is an array */
};

typedef LIST(struct term) terms;

struct settings {
    enum kind kind;
    enum level level;
    enum answer structors; /* whether a class's label names those too */
    enum answer pointers;  /* whether preload mode may replace pointers to the function */
    uint32_t color;        /* ARGB */
    const char *domain, *category, *label;
    const char *also; /* further symbols of the function, with '*' for its own */
    terms *args, *show, *ends;
    const struct term *begin, *when, *bytes;
    const char *phase; /* its name, or empty for `phase end` */
    bool is_file;
    const char *name, *prefix;              /* with `file` only */
    const char *header, *library, *package; /* and those in a rules file only */
};

static inline bool has_expressions(const struct settings *settings)
{
    return settings->args || settings->show || settings->begin || settings->ends ||
           settings->when || settings->bytes;
}

/* With no span, when= says whether the range itself opens. Null if there is no such condition. */
static inline const struct term *condition_of(const struct settings *settings)
{
    return settings->begin || settings->ends ? NULL : settings->when;
}

static inline void drop_spans(struct settings *settings)
{
    settings->ends = NULL;
    settings->begin = settings->when = settings->bytes = NULL;
}

static inline void drop_expressions(struct settings *settings)
{
    settings->args = settings->show = NULL;
    drop_spans(settings);
}

#endif
