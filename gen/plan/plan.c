#include "plan/plan.h"

#include "base/files.h"
#include "plan/frequency.h"
#include "plan/guards.h"
#include "plan/label.h"
#include "plan/profiling.h"
#include "plan/reach.h"
#include "plan/select.h"

#include <ctype.h>

const char *standalone_prefix(const struct plan *plan)
{
    return format("%s%s", isdigit((unsigned char)*plan->name) ? "_" : "",
                  as_identifier(plan->name));
}

const char *mode_misses(enum mode mode, bool standalone)
{
    if (standalone)
        return "standalone headers miss inactive #if branches, and what is compiled without that "
               "library's macro";
    if (mode == MODE_OVERLAY)
        return "overlay mode misses inactive #if branches, and what is compiled without its cflags "
               "first or from an original: a source beside its header must be compiled from its "
               "copy";
    if (mode == MODE_LINK)
        return "link mode misses calls inside a shared library or within one object file, virtual "
               "calls, and calls that -flto resolves";
    return format("%s mode misses statically linked calls, calls that the library binds to itself "
                  "(as with -Bsymbolic)%s",
                  mode_names[mode],
                  mode == MODE_PRELOAD ? ", and calls through a pointer to the function" : "");
}

static const struct scope *outermost_namespace(const struct scope *scope)
{
    const struct scope *outermost = NULL;
    for (; scope; scope = scope->parent)
        if (*scope->name)
            outermost = scope;
    return outermost && outermost->is_namespace ? outermost : NULL;
}

static bool has_rules_by_label(const struct plan_request *request)
{
    each (rules, request->rules)
        if ((*rules)->has_labels)
            return true;
    return false;
}

static const char *default_name(const struct plan *plan)
{
    if (plan->unit->library_name)
        return plan->unit->library_name;
    bool any_selected = false;
    each (site, plan->sites)
        any_selected |= site->selected;
    bool all_count =
        plan->request->only_labels || (!any_selected && has_rules_by_label(plan->request));
    struct map namespaces = {0};
    const char *name = NULL;
    each (site, plan->sites) {
        const struct scope *outermost = outermost_namespace(site->function->scope);
        bool has_phases = site->function->body && site->function->body->steps.count;
        if ((site->selected || has_phases || all_count) && outermost &&
            !equal(outermost->name, "std") && !is_detail(outermost) &&
            map_add(&namespaces, outermost->name))
            name = outermost->name;
    }
    if (name && namespaces.count == 1)
        return name;
    const char *file = base_name(plan->unit->inputs.items[0]->path),
               *extension = extension_of(file);
    return as_utf8(copy_bytes(file, strlen(file) - (*extension ? strlen(extension) + 1 : 0)));
}

static const char *label_of(const struct plan *plan, const struct selection *selection,
                            const struct site *site)
{
    const struct function *function = site->function;
    const char *rest = site->settings.label;
    if (rest)
        return given_label(plan->name, rest);
    const char *prefix = site->settings.prefix ? site->settings.prefix : plan->name;
    rest = function->c_linkage ? c_label(function->name, prefix, function->handle_types)
                               : function->name;
    rest = structor_label(selection, function, rest);
    const struct scope *replaced = outermost_namespace(function->scope);
    static const struct scope *warned;
    if (replaced && replaced != warned && replaced->annotations.count &&
        *scope_label(selection, replaced) && !is_exact_label(scope_label(selection, replaced)) &&
        !equal(scope_label(selection, replaced), replaced->name))
        warning_at((warned = replaced)->annotations.items[0]->place,
                   "the library's name stands in for the outermost namespace; change that with "
                   "'file name=' or --name");
    for (const struct scope *scope = function->scope; scope && !is_exact_label(rest);
         scope = scope->parent) {
        const char *part = scope_label(selection, scope);
        if (*part && (scope != replaced || is_exact_label(part)))
            rest = format("%s::%s", part, rest);
    }
    return given_label(plan->name, rest);
}

static void complete_settings(const struct plan *plan, struct site *site)
{
    struct settings settings = {.kind = KIND_SCOPED,
                                .level = site->selected && !site->named && !site->by_rule &&
                                                 is_internal(site->function)
                                             ? LEVEL_INTERNAL
                                             : LEVEL_API,
                                .domain = plan->name};
    override_settings(&settings, &site->settings);
    if (site->function->never_returns)
        settings.kind = KIND_MARK;
    site->settings = settings;
}

/* The types are not the library's: clang puts int in place of one that it does not know. */
static void drop_unreadable(const struct site *site, struct settings *settings)
{
    if (has_expressions(settings) && site->function->is_broken)
        warning_at(site->function->place,
                   "'%s' gets a range with no arguments or spans, and under no condition, since "
                   "clang could not read its types",
                   site->function->qualified_name);
    drop_expressions(settings);
}

static bool is_skipped(const struct plan *plan, const struct term *span)
{
    const char *label = format("%s::%s", plan->name, span->name);
    return settings_by_label(plan->request, label, true).kind == KIND_SKIP;
}

static void drop_skipped_spans(const struct plan *plan, struct site *site)
{
    struct settings *settings = &site->settings;
    bool had_spans = settings->begin || settings->ends;
    if (settings->begin && is_skipped(plan, settings->begin))
        settings->begin = settings->bytes = NULL;
    terms *kept = NEW(terms);
    for (size_t i = 0; settings->ends && i < settings->ends->count; i++)
        if (!is_skipped(plan, &settings->ends->items[i]))
            push(kept, settings->ends->items[i]);
    settings->ends = kept->count ? kept : NULL;
    if (had_spans && !settings->begin && !settings->ends)
        settings->when = NULL;
    if (site->label_skip && settings->ends)
        warning_at(site->label_skip->place,
                   "without '%s', spans stay open; skip label:%s::%s too, or use NVGEN_FILTER",
                   site->function->qualified_name, plan->name, settings->ends->items[0].name);
}

static void decide(struct plan *plan, const struct selection *selection, struct site *site)
{
    const struct function *function = site->function;
    if (site->settings.kind == KIND_SKIP) {
        site->selected = false;
        site->reason =
            site->label_skip ? because(REASON_SKIP_BY_LABEL) : because(REASON_SKIP_ANNOTATED);
    } else if (function->twin) {
        site->reason = because(REASON_SAME_BODY, function->twin->qualified_name);
    } else if (function->lost) {
        site->reason = function->lost;
        site->missed = true;
        plan->missed++;
    } else if (!site->selected && plan->unit->library_name) {
        site->reason = function->obstacle    ? function->obstacle
                       : function->is_public ? because(REASON_EXPORT_NOT_SELECTED)
                                             : because(REASON_HIDDEN);
    } else if (!site->selected) {
        site->reason =
            function->is_public ? because(REASON_NOT_SELECTED) : because(REASON_NOT_PUBLIC);
    } else if ((site->reason = profiling_obstacle(function))) {
        complete_settings(plan, site);
        site->label = label_of(plan, selection, site);
        if (site->named || site->literal_rule)
            warning_at(site->named ? function->place : site->literal_rule->place,
                       "'%s' gets no range (%s)", function->qualified_name, explain(site->reason));
    } else {
        complete_settings(plan, site);
        if (function->is_broken || plan->request->other_abi)
            drop_unreadable(site, &site->settings);
        site->label = label_of(plan, selection, site);
        site->missed =
            plan->request->mode == MODE_OVERLAY ? reach_body(plan, site) : reach_site(plan, site);
        if (is_reason(site->reason, REASON_NO_BODY) &&
            is_in_other_part(plan->request, function->place.file))
            site->missed = false;
        plan->missed +=
            site->missed && !function->is_pure && !function->is_deleted && !function->bodiless;
        if (site->missed && site->named)
            diagnose(is_parse_error(site->reason) ? WARNING : ERROR, function->place,
                     "cannot wrap '%s' in %s mode (%s); or else annotate it 'skip'",
                     function->qualified_name, mode_names[plan->request->mode],
                     explain(site->reason));
    }
    /* Phases are asked for one by one, whether or not their function has a range. */
    if (function->body && function->body->steps.count &&
        (!site->skipped_by_rule || site->label_skip)) {
        complete_settings(plan, site);
        site->label = label_of(plan, selection, site);
        plan_phases(plan, selection, site);
        each (phase, site->phases)
            if (function->is_broken)
                drop_unreadable(site, &phase->settings);
    }
}

/* Leaves the site the symbols that no other has. If that is none, gives the one that has them. */
static const struct site *claim_symbols(struct map *owners, struct site *site)
{
    const struct site *other = NULL;
    size_t kept = 0;
    each (entry, site->entries) {
        void **owner = map_slot(owners, entry->symbol.name);
        *owner = *owner ? *owner : site;
        if (*owner == site)
            site->entries.items[kept++] = *entry;
        else
            other = *owner;
    }
    site->entries.count = kept;
    return kept ? NULL : other;
}

/* Two names may stand for one symbol, through an asm label or also=. One that is annotated gets it.
 */
static void settle_shared_symbols(struct plan *plan)
{
    struct map owners = {0};
    each (site, plan->sites) /* an alias that a rule singles out keeps its symbol */
        if (site->function->alias_of && (site->literal_rule || site->settings.kind == KIND_SKIP))
            *map_slot(&owners, site->function->symbols.items[0].name) = site;
    for (int named = 1; named >= 0; named--)
        each (site, plan->sites) {
            if (site->reason || site->named != named)
                continue;
            const struct site *other = claim_symbols(&owners, site);
            plan->wrapped += !other;
            if (!other)
                continue;
            site->reason = other->reason ? other->reason
                                         : because(REASON_SAME_SYMBOL,
                                                   other->function->qualified_name, other->label);
            if (site->named)
                warning_at(site->function->place, "%s", explain(site->reason));
        }
}

/* Functions that were given one exact label are meant to share it. */
static void warn_of_shared_labels(const struct plan *plan)
{
    struct map owners = {0};
    each (site, plan->sites) {
        if (site->reason)
            continue;
        void **owner = map_slot(&owners, site->label);
        const struct site *first = *owner = *owner ? *owner : site;
        const struct function *function = site->function, *other = first->function;
        if (!equal(other->qualified_name, function->qualified_name) &&
            !(is_exact_label(first->settings.label) && is_exact_label(site->settings.label)) &&
            !starts_with(function->qualified_name, "std::") &&
            !starts_with(other->qualified_name, "std::")) {
            diagnose_as("collision", WARNING, function->place,
                        "'%s' and '%s' share the label %s; tell them apart with 'label='",
                        function->qualified_name, other->qualified_name, printable(site->label));
            note_at(other->place, "the other function");
        }
    }
}

/* A rule with no wildcard names its function as an annotation does, but may name several overloads.
 */
static void check_literal_rules(const struct plan *plan)
{
    struct map settled = {0};
    each (site, plan->sites)
        if (site->literal_rule && (!site->missed || is_parse_error(site->reason)))
            map_add(&settled, site->function->qualified_name);
    each (site, plan->sites)
        if (site->literal_rule && !site->named && map_add(&settled, site->function->qualified_name))
            error_at(site->literal_rule->place, "cannot wrap '%s' in %s mode (%s)",
                     site->function->qualified_name, mode_names[plan->request->mode],
                     explain(site->reason));
}

struct plan *make_plan(const struct unit *unit, const struct plan_request *request)
{
    struct plan *plan = NEW(struct plan);
    plan->request = request;
    plan->unit = unit;
    struct selection selection = read_selection(unit, request);
    each (function, unit->functions)
        push(&plan->sites, select_site(&selection, *function, NULL));
    plan->name = selection.name ? selection.name : default_name(plan);
    if (has_rules_by_label(request))
        each (site, plan->sites) {
            const char *label = label_of(plan, &selection, site);
            *site = select_site(&selection, site->function, label);
            site->natural_label = label;
            drop_skipped_spans(plan, site);
        }
    if (request->only_labels) {
        each (site, plan->sites)
            site->label = label_of(plan, &selection, site);
        return plan;
    }
    plan->calls = weigh_calls(unit);
    each (site, plan->sites)
        decide(plan, &selection, site);
    if (request->mode != MODE_OVERLAY)
        settle_shared_symbols(plan);
    check_guards(plan, &selection);
    check_literal_rules(plan);
    if (!unit->library_name) /* where most such pairs are internals that no header shows */
        warn_of_shared_labels(plan);
    return plan;
}

void add_candidates(const struct plan *plan, struct candidates *candidates)
{
    push(&candidates->libraries, plan->name);
    each (site, plan->sites) {
        const struct function *function = site->function;
        push(&candidates->names, function->qualified_name);
        if (function->scope && *function->scope->name)
            push(&candidates->names, function->scope->qualified_name);
        push(&candidates->overloads, full_name(function));
        if (site->natural_label)
            push(&candidates->labels, format(LABEL_MARK "%s", site->natural_label));
    }
}

bool plan_has_expressions(const struct plan *plan)
{
    each (site, plan->sites) {
        if (site->expressions)
            return true;
        each (phase, site->phases)
            if (phase->expressions)
                return true;
    }
    return false;
}

/* The reason that most of the selected functions have, or null if none is selected. */
static const char *commonest_reason(const struct plan *plan)
{
    struct map counts = {0};
    const char *commonest = NULL;
    size_t most = 0;
    each (site, plan->sites) {
        if (!site->selected)
            continue;
        if (++*map_value(&counts, explain(site->reason), size_t) > most) {
            most++;
            commonest = explain(site->reason);
        }
    }
    return commonest;
}

void explain_empty_plan(const struct plan *plan)
{
    struct place file = {.file = plan->unit->inputs.items[0]->path};
    const char *reason = commonest_reason(plan);
    /* Where no body gets a guard, the copies still let the build go on. */
    bool has_bodies = false, is_tuned_away = false;
    each (site, plan->sites) {
        has_bodies |= site->selected && site->function->body;
        is_tuned_away |= site->label_skip != NULL;
    }
    if (plan->request->other_parts.count)
        warning_at(file, "this part of %s has no ranges", plan->name);
    else if (plan->unit->library_name && !reason && !is_tuned_away)
        error_at(file, "nothing to wrap: %s",
                 !plan->request->all
                     ? "no rule selects one of its functions; add one, or pass --all"
                 : plan->request->users ? "what --used-by names calls none of its functions"
                                        : "it exports no function of its own");
    else if (!plan->sites.count)
        error_at(file, "nothing to wrap: it declares no function itself; if the headers that it "
                       "includes do, name their directory with --root, or their library with -l");
    else if (!reason && is_tuned_away)
        warning_at(file, "the rules by label skip all that was selected, so there are no ranges");
    else if (!reason)
        error_at(file,
                 "nothing is selected; put '// nvgen: scoped' above a function, or pass --all");
    else
        diagnose(has_bodies ? WARNING : ERROR, file,
                 "none of the selected functions can be wrapped (%s); 'nvgen list' gives each "
                 "one's reason",
                 reason);
    if (plan->unit->language == LANGUAGE_C && !plan->unit->library_name && plan->request->library &&
        plan->request->library->has_cxx)
        note("the library has C++ symbols; if the header is C++, pass -x c++");
}
