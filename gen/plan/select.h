/* Gathers what the annotations say about each function. */
#ifndef PLAN_SELECT_H
#define PLAN_SELECT_H

#include "plan/site.h"

struct selection {
    const struct unit *unit;
    const struct plan_request *request;
    struct settings *words; /* by annotation */
    struct map files;       /* real path to the settings of its `file` lines */
    const char *name;       /* from a `file` line */
};

struct selection read_selection(const struct unit *unit, const struct plan_request *request);

/* Whether another run for the same library answers for what this file asks. */
bool is_in_other_part(const struct plan_request *request, const char *file);

/* Reports the mistakes in annotations that do not depend on a sound parse. */
void check_annotation_words(const struct unit *unit);

/* Fills in the site's settings as far as they are given, and whether it is selected. Rules by
 * label count where there is one, which takes a first selection without. */
struct site select_site(const struct selection *selection, const struct function *function,
                        const char *label);

/* The same for a phase or a span, which only rules by label pick. */
struct settings settings_by_label(const struct plan_request *request, const char *label,
                                  bool only_exact);

/* The name that a class or namespace has in labels. */
const char *structor_label(const struct selection *selection, const struct function *function,
                           const char *name);
const char *scope_label(const struct selection *selection, const struct scope *scope);

#endif
