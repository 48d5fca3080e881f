/* The plan, as plain data: a site for each function. */
#ifndef PLAN_SITE_H
#define PLAN_SITE_H

#include "elf/takers.h"
#include "parse/unit.h"
#include "plan/reasons.h"
#include "plan/rules.h"

enum mode { MODE_LINK, MODE_PRELOAD, MODE_SHIP, MODE_OVERLAY };
static const char *const mode_names[] = {"link", "preload", "ship", "overlay", NULL};

/* One symbol that the wrappers stand in for. */
struct entry {
    struct symbol symbol;
    const char *version; /* null unless the library has several */
    bool old_version;
    bool typed; /* a wrapper in C or C++ forwards it, and not the thunk */
};

struct phase {
    const struct step *step;
    const char *label; /* null for `phase end` */
    struct settings settings;
    struct expressions *expressions; /* null if it has none */
};

/* The expressions of a site that stand or fall together. */
enum expression_group {
    GROUP_FIELDS, /* args= and show= */
    GROUP_SPANS,  /* begin=, end=, when= and bytes=; or a when= alone */
    EXPRESSION_GROUPS
};

struct misfit {
    struct place place;
    const char *message; /* null if the whole group fits */
};

/* Every function in scope has one. */
struct site {
    const struct function *function;
    struct settings settings; /* complete, if it is selected */
    const char *label;
    const char *natural_label; /* what the rules by label saw, if there are any */
    bool selected;
    bool named;                      /* by an annotation of its own */
    struct rule *literal_rule;       /* the last that names it with no wildcard, or null */
    bool missed;                     /* the mode cannot wrap it */
    bool by_rule;                    /* a pattern matches its own name */
    struct expressions *expressions; /* null if it has none */
    const struct reason *reason;     /* why it gets no range; null if it gets one */
    struct misfit misfits[EXPRESSION_GROUPS];
    LIST(struct entry) entries;
    LIST(struct phase) phases;
    bool skipped_by_rule;
    const struct rule *label_skip; /* the rule by label that skips it, or null */
    bool repeats;                  /* an earlier site has the same body and label */
};

static inline bool is_detail(const struct scope *scope)
{
    static const char *const names[] = {"detail", "details", "impl", "internal", NULL};
    for (; scope; scope = scope->parent)
        if (scope->is_namespace && index_of(names, scope->name) >= 0)
            return true;
    return false;
}

static inline bool is_internal(const struct function *function)
{
    return is_detail(function->scope) || function->is_local;
}

struct plan_request {
    enum mode mode;
    const char *name, *domain, *prefix;
    bool all, standalone;
    bool only_labels;           /* every function gets its label, and nothing else is decided */
    bool other_abi;             /* the header tells the library's names, but not its types */
    strings sonames;            /* that the header goes with, each after its stem, as "libmpi" */
    strings roots, given_roots; /* as real paths, and as the user wrote them */
    strings other_parts;        /* real paths of headers' directories that another run has too */
    const char *directory;      /* the output's */
    rules_files rules;
    struct settings file_settings;      /* from their `file` lines */
    const struct symbol_table *library; /* null if none was named */
    const struct symbol_table *users;   /* likewise, for --used-by */
    const struct takers *takers;        /* null except in link mode with a library */
};

struct plan {
    const struct plan_request *request;
    const struct unit *unit;
    const char *name;
    LIST(struct site) sites;
    const struct call_graph *calls;
    size_t wrapped, missed; /* missed: selected and wanted, but out of this mode's reach */
    size_t phases;
};

#endif
