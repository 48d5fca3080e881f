/* Shipped rules serve many versions of a library, whose parameters differ in name, order and type,
 * and the user cannot be asked to mend them. So a shipped expression that does not fit costs only
 * its own function something. Fields and spans are dropped apart, since a function that lost its
 * `end=` over a field would leave spans open. The words of a span are dropped together, since a
 * `begin=` without its `when=` would read the handle of a call that has failed. */
#include "plan/misfits.h"

bool is_in_shipped_rules(const struct plan *plan, struct place place)
{
    each (rules, plan->request->rules)
        if ((*rules)->is_shipped && place.file && equal((*rules)->path, place.file))
            return true;
    return false;
}

void report_misfit(const struct plan *plan, struct site *site, enum expression_group group,
                   struct misfit misfit)
{
    if (!is_in_shipped_rules(plan, misfit.place))
        error_at(misfit.place, "%s", misfit.message);
    else if (!site->misfits[group].message)
        site->misfits[group] = misfit;
}
