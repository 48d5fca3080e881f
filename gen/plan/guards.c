#include "plan/guards.h"

#include "plan/frequency.h"
#include "plan/label.h"

bool reach_body(const struct plan *plan, struct site *site)
{
    const struct function *function = site->function;
    const struct body *body = function->body;
    bool may_be_left_out = body && !site->named && !site->literal_rule && !body->steps.count &&
                           !site->settings.begin && !site->settings.ends && !function->bodiless;
    if (may_be_left_out)
        site->reason =
            omission_of(plan->calls, body, site->settings.level > LEVEL_API && !site->by_rule);
    if (site->reason)
        return false;
    if (body || function->bodiless)
        site->reason = body ? body->obstacle : function->bodiless;
    else if (function->is_pure)
        site->reason = because(REASON_PURE_VIRTUAL);
    else if (function->is_specialized)
        site->reason = because(REASON_SPECIALIZED);
    else
        site->reason = because(REASON_NO_BODY);
    return site->reason && (body || !function->is_specialized);
}

/* A rule with a wildcard is written for functions' parameters, so only one that names the phase
 * exactly gives it expressions. */
static void apply_label_rules(const struct plan_request *request, struct phase *phase)
{
    struct settings ruled = settings_by_label(request, phase->label, false);
    struct settings exact = settings_by_label(request, phase->label, true);
    phase->label = ruled.kind == KIND_SKIP ? NULL : phase->label;
    ruled.kind = KIND_UNSET;
    drop_expressions(&ruled);
    ruled.args = exact.args;
    ruled.show = exact.show;
    ruled.when = condition_of(&exact);
    override_settings(&phase->settings, &ruled);
}

void plan_phases(const struct plan *plan, const struct selection *selection, struct site *site)
{
    struct map open = {0};
    each (step, site->function->body->steps) {
        const struct settings *words = &selection->words[step->annotation->index];
        struct phase phase = {.step = step, .settings = site->settings};
        if (!words->phase)
            continue;
        bool is_first = map_add(&open, format("%u", step->block.start));
        if (step->no_guard)
            error_at(step->annotation->place, "this body takes no phase (%s)",
                     explain(step->no_guard));
        else if (step->mistake)
            error_at(step->annotation->place, "%s", step->mistake);
        else if (is_first && !*words->phase)
            error_at(step->annotation->place, "no phase of this block is open here");
        phase.label = !*words->phase ? NULL
                      : words->label ? given_label(plan->name, words->label)
                                     : format("%s::%s", site->label, words->phase);
        phase.settings.kind = KIND_SCOPED;
        drop_expressions(&phase.settings);
        override_settings(&phase.settings, words);
        if (phase.label)
            apply_label_rules(plan->request, &phase);
        push(&site->phases, phase);
    }
}

/* A file that is included into several classes, or with other macros, has one text for all. */
static void settle_shared_bodies(struct plan *plan)
{
    struct map owners = {0}, contested = {0};
    for (int pass = 0; pass < 2; pass++)
        each (site, plan->sites) {
            const struct body *body = site->function->body;
            if (!body || body->obstacle)
                continue;
            const char *key = format("%u:%s", body->offset, body->source->real_path);
            void **owner = map_slot(&owners, key);
            const struct site *first = *owner = *owner ? *owner : site;
            if (!pass && !(first->label && site->label && equal(first->label, site->label)) &&
                first != site)
                map_add(&contested, key);
            if (!pass || !map_get(&contested, key)) {
                site->repeats = first != site;
                continue;
            }
            if (site->phases.count || (site->named && !site->reason))
                error_at(
                    site->function->place,
                    "cannot wrap '%s' in overlay mode: its file is included several times, and "
                    "makes another function of this body too",
                    site->function->qualified_name);
            site->missed |= !site->reason;
            plan->missed += !site->reason;
            if (!site->reason)
                site->reason = because(REASON_SHARED_BODY);
        }
}

static bool look_alike(const struct site *a, const struct site *b)
{
    const struct settings *x = &a->settings, *y = &b->settings;
    return equal(a->label, b->label) && equal(x->domain, y->domain) && x->kind == y->kind &&
           x->level == y->level && x->color == y->color && condition_of(x) == condition_of(y) &&
           equal(x->category ? x->category : "", y->category ? y->category : "");
}

struct forwarding {
    const struct plan *plan;
    struct map guarded, trivial, begun, settled; /* by the keys of their procedures */
};

/* Whether a call of it shows its label. One that hands the call to another overload leaves that to
 * the other, unless that one is waiting for this answer. */
static bool shows_label(struct forwarding *all, struct site *site) // NOLINT(misc-no-recursion)
{
    const char *key = site->function->body->procedure;
    if (!map_add(&all->begun, key))
        return map_get(&all->settled, key);
    strings others = site->named || has_expressions(&site->settings) || site->phases.count
                         ? (strings){0}
                         : forwards_to(all->plan->calls, site->function->body);
    bool forwards = true, any = false;
    each (place, others) {
        struct site *other = map_get(&all->guarded, *place);
        const struct site *trivial = map_get(&all->trivial, *place);
        any |= other != NULL;
        /* A call that ends in a trivial overload needs no range, unless one was asked for. */
        forwards = forwards && (other ? look_alike(site, other) && shows_label(all, other)
                                      : trivial && look_alike(site, trivial) && !site->named &&
                                            !site->literal_rule);
    }
    if (forwards && any)
        site->reason = because(REASON_FORWARDS, site->label);
    map_add(&all->settled, key);
    return true;
}

static void settle_forwarders(struct plan *plan)
{
    struct forwarding all = {.plan = plan};
    for (int pass = 0; pass < 2; pass++)
        each (site, plan->sites) {
            const struct body *body = site->function->body;
            if (is_reason(site->reason, REASON_TRIVIAL))
                *map_slot(&all.trivial, body->procedure) = site;
            if (site->reason || !body || !body->procedure)
                continue;
            if (pass)
                shows_label(&all, site);
            else
                *map_slot(&all.guarded, body->procedure) = site;
        }
}

static void report_stray_phases(const struct plan *plan, const struct selection *selection)
{
    bool *placed = allocate(plan->unit->annotations.count);
    each (site, plan->sites)
        if (site->function->body)
            each (step, site->function->body->steps)
                placed[step->annotation->index] = true;
    each (annotation, plan->unit->annotations)
        if (selection->words[(*annotation)->index].phase && !placed[(*annotation)->index])
            diagnose(plan->unit->errors ? WARNING : ERROR, (*annotation)->place,
                     plan->unit->errors
                         ? "this phase is in no body that clang could read, and has no effect"
                     : plan->request->mode == MODE_OVERLAY
                         ? "this phase is in no function's body; put it between two statements"
                         : "'phase' needs overlay mode: a wrapper cannot reach into a body");
}

/* Spans are the runtime's work. */
static void limit_to_standalone(struct site *site)
{
    struct settings *settings = &site->settings;
    const struct term *span = settings->begin  ? settings->begin
                              : settings->ends ? settings->ends->items
                                               : settings->bytes;
    if (!span)
        return;
    error_at(span->place,
             "standalone headers cannot have the span of '%s', which needs libnvgen; remove it, "
             "or leave out --standalone",
             site->function->qualified_name);
    drop_spans(settings);
}

void check_guards(struct plan *plan, const struct selection *selection)
{
    report_stray_phases(plan, selection);
    if (plan->request->mode != MODE_OVERLAY)
        return;
    settle_shared_bodies(plan);
    settle_forwarders(plan);
    each (site, plan->sites) {
        plan->wrapped += !site->reason;
        if (plan->request->standalone && !site->reason)
            limit_to_standalone(site);
        each (phase, site->phases)
            plan->phases += phase->label != NULL;
    }
}
