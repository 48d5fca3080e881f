/* Public functions with neither a range nor `skip`, and branches that no parse saw. */
#include "check/findings.h"
#include "check/lints.h"

void check_coverage(const struct plan *plan)
{
    each (site, plan->sites) {
        const struct function *function = site->function;
        bool can_be_called =
            !function->is_deleted && !function->is_pure && !function->bodiless && !function->twin;
        if (!site->reason || !function->is_public || function->is_local || !can_be_called ||
            site->settings.kind == KIND_SKIP || (site->selected && !site->missed))
            continue;
        add_finding("coverage", function->place, NULL, NULL,
                    format("'%s' has no range (%s); or else annotate it 'skip'",
                           full_name(function), explain(site->reason)));
    }
}

void check_branches(const struct plan *plan)
{
    each (branch, plan->unit->unseen)
        add_finding(
            "branch", branch->place, NULL, NULL,
            format("no parse saw the functions under '#if %s'; add %s the flags that select them",
                   printable(branch->condition),
                   plan->request->mode == MODE_OVERLAY ? "a --config with" : "to the options"));
}
