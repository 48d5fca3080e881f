/* Shipped rules serve many versions of a library, whose parameters differ in name, order and type,
 * and the user cannot be asked to mend them. So a shipped expression that does not fit costs only
 * its own function something. Fields and spans are dropped apart, since a function that lost its
 * `end=` over a field would leave spans open. The words of a span are dropped together, since a
 * `begin=` without its `when=` would read the handle of a call that has failed. */
#include "plan/misfits.h"

#include "plan/expressions.h"

bool is_in_shipped_rules(const struct plan *plan, struct place place)
{
    each (rules, plan->request->rules)
        if ((*rules)->is_shipped && place.file && equal((*rules)->path, place.file))
            return true;
    return false;
}

void report_misfit(const struct plan *plan, const struct site *site, enum expression_group group,
                   struct misfit misfit)
{
    if (!is_in_shipped_rules(plan, misfit.place))
        error_at(misfit.place, "%s", misfit.message);
    else if (!site->expressions->misfits[group].message)
        site->expressions->misfits[group] = misfit;
}

static void note_loss(const struct site *site, struct misfit misfit, const char *lost)
{
    note_at(
        misfit.place,
        "'%s' gets its range without %s, since this rule does not fit the installed header (%s)",
        site->function->qualified_name, lost, misfit.message);
}

void drop_misfits(struct site *site)
{
    struct expressions *expressions = site->expressions;
    struct settings *settings = &site->settings;
    struct misfit of_fields = expressions->misfits[GROUP_FIELDS],
                  of_spans = expressions->misfits[GROUP_SPANS];
    if (of_fields.message) {
        note_loss(site, of_fields, "fields");
        settings->args = settings->show = NULL;
        expressions->fields.count = 0;
    }
    if (of_spans.message) {
        note_loss(site, of_spans, "spans");
        settings->ends = NULL;
        settings->begin = settings->when = settings->bytes = NULL;
        *expressions = (struct expressions){.fields = expressions->fields};
    }
    if (!has_expressions(settings))
        site->expressions = NULL;
}
