/* The plan for declarations that no parser has read: what is selected, at which level, under which
 * label, and why not. Writes in the current directory. */
#include "check.h"

#include "base/files.h"
#include "plan/plan.h"

enum trait {
    PRIVATE = 1,
    IN_DETAIL = 2,
    TEMPLATE = 4,
    RETURNS_TWICE = 8,
    NEVER_RETURNS = 16,
    WEAK = 32,
    HAS_BODY = 64,
    LOST = 128
};

#define WRAPPED REASON_KINDS

/* Each is about one function, geo::Mesh::refine, which may be geo::detail::Mesh::refine. */
static const struct row {
    enum reason_kind reason;
    const char *range; /* its label, kind and level, if it is wrapped */
    const char *own, *of_class, *rules;
    enum mode mode;
    unsigned short traits;
    bool all;
    const char *message; /* how the only diagnostic starts, if there is one */
} rows[] = {
    {.reason = REASON_NOT_SELECTED},
    {WRAPPED, "geo::Mesh::refine scoped api", .all = true},
    {WRAPPED, "geo::Mesh::refine unique user", .own = "unique level=user"},
    {WRAPPED, "geo::Grid::refine mark api", .of_class = "mark label=Grid"},
    {WRAPPED, "geo::split scoped api", .own = "label=split"},
    {WRAPPED, "geo::Mesh::refine mark api", .all = true, .traits = NEVER_RETURNS},

    /* Only its own annotation or its exact name selects a private function. */
    {REASON_NOT_PUBLIC, .of_class = "scoped", .all = true, .traits = PRIVATE},
    {REASON_NOT_PUBLIC, .rules = "geo::* scoped", .traits = PRIVATE},
    {WRAPPED, "geo::Mesh::refine scoped api", .rules = "geo::Mesh::refine", .traits = PRIVATE},
    {WRAPPED, "geo::Mesh::refine scoped api", .own = "scoped", .traits = PRIVATE},

    /* A detail is internal, unless somebody asks for it. */
    {WRAPPED, "geo::detail::Mesh::refine scoped internal", .all = true, .traits = IN_DETAIL},
    {WRAPPED, "geo::detail::Mesh::refine scoped api", .own = "scoped", .traits = IN_DETAIL},

    /* A function outweighs its class, a rule an annotation, and a later rule an earlier one. */
    {REASON_SKIP_ANNOTATED, .of_class = "skip", .all = true},
    {WRAPPED, "geo::Mesh::refine scoped user", .own = "level=user", .of_class = "skip"},
    {WRAPPED, "geo::Mesh::refine scoped all", .own = "level=user", .rules = "*refine level=all"},
    {WRAPPED, "geo::Mesh::refine mark api", .rules = "geo::* skip\n*::refine mark"},
    {REASON_SKIP_BY_LABEL, .own = "scoped", .rules = "label:geo::Mesh::refine skip"},

    /* What the mode cannot reach is an error only if it was asked for by name. */
    {REASON_TEMPLATE, .all = true, .traits = TEMPLATE},
    {REASON_TEMPLATE, .own = "scoped", .traits = TEMPLATE,
     .message = "error: cannot wrap 'geo::Mesh::refine' in link mode (template: use --mode"},
    {REASON_NEEDS_MARK, .rules = "geo::Mesh::refine", .traits = RETURNS_TWICE,
     .message = "error: cannot wrap 'geo::Mesh::refine' in link mode (returns twice: no wrapper"},
    {WRAPPED, "geo::Mesh::refine mark api", .own = "mark", .traits = RETURNS_TWICE},
    {REASON_WEAK, .all = true, .traits = WEAK},
    {WRAPPED, "geo::Mesh::refine scoped api", .all = true, .mode = MODE_PRELOAD, .traits = WEAK},
    {REASON_NO_BODY, .all = true, .mode = MODE_OVERLAY},
    {WRAPPED, "geo::Mesh::refine scoped api", .own = "scoped", .mode = MODE_OVERLAY,
     .traits = TEMPLATE | HAS_BODY},
    {REASON_UNREAD, .rules = "geo::Mesh::refine", .mode = MODE_OVERLAY, .traits = LOST},
};

static strings messages;

static bool keep_message(struct diagnostic said)
{
    push(&messages, format("%s: %s", said.severity == ERROR ? "error" : "warning", said.text));
    return true;
}

static struct source header = {"geo.h", "/geo.h", .is_input = true, .in_scope = true,
                               .counts = true};

static void annotate(struct unit *unit, annotations *list, const char *text)
{
    if (!text)
        return;
    struct annotation *annotation = NEW(struct annotation);
    *annotation = (struct annotation){
        .text = text, .source = &header, .index = unit->annotations.count, .bound = true};
    push(&unit->annotations, annotation);
    push(list, annotation);
}

static struct scope *scope_in(const struct scope *parent, const char *name, bool is_namespace)
{
    struct scope *scope = NEW(struct scope);
    *scope = (struct scope){name, parent ? format("%s::%s", parent->qualified_name, name) : name,
                            parent, .is_namespace = is_namespace};
    return scope;
}

static struct unit *unit_for(const struct row *row)
{
    struct unit *unit = NEW(struct unit);
    *unit = (struct unit){.language = LANGUAGE_CXX, .target = "x86_64-linux"};
    push(&unit->inputs, &header);
    const struct scope *outer = scope_in(NULL, "geo", true);
    struct scope *class =
        scope_in(row->traits & IN_DETAIL ? scope_in(outer, "detail", true) : outer, "Mesh", false);
    struct function *function = push(&unit->functions, NEW(struct function));
    *function =
        (struct function){.name = "refine",
                          .qualified_name = format("%s::refine", class->qualified_name),
                          .scope = class,
                          .source = &header,
                          .obstacle = row->traits & TEMPLATE ? because(REASON_TEMPLATE) : NULL,
                          .lost = row->traits & LOST ? because(REASON_UNREAD) : NULL,
                          .is_public = !(row->traits & PRIVATE),
                          .never_returns = row->traits & NEVER_RETURNS,
                          .returns_twice = row->traits & RETURNS_TWICE,
                          .is_weak = row->traits & WEAK};
    push(&function->symbols, {"_ZN3geo4Mesh6refineEv", ROLE_PLAIN, false});
    if (row->traits & HAS_BODY) {
        function->body = NEW(struct body);
        *function->body = (struct body){.unit = unit, .source = &header};
    }
    annotate(unit, &class->annotations, row->of_class);
    annotate(unit, &function->annotations, row->own);
    return unit;
}

static void check_row(const struct row *row)
{
    struct plan_request request = {.mode = row->mode, .all = row->all};
    messages = (strings){0};
    if (row->rules) {
        CHECK(write_file("tested.rules", (buffer){copy(row->rules), strlen(row->rules), 0}));
        push(&request.rules, read_rules("tested.rules"));
    }
    const struct plan *plan = make_plan(unit_for(row), &request);
    const struct site *site = plan->sites.items;
    CHECK_NUMBER(site->reason ? site->reason->kind : WRAPPED, row->reason);
    CHECK_NUMBER(plan->wrapped, row->reason == WRAPPED);
    if (!site->reason)
        CHECK_TEXT(format("%s %s %s", site->label, kind_names[site->settings.kind],
                          level_names[site->settings.level]),
                   row->range);
    CHECK_NUMBER(messages.count, row->message != NULL);
    if (row->message && messages.count)
        CHECK_TEXT(format("%.*s", (int)strlen(row->message), messages.items[0]), row->message);
}

static void check_shared_symbol(void)
{
    struct unit *unit = unit_for(&(struct row){0});
    struct function other = *unit->functions.items[0];
    other.name = "split";
    other.qualified_name = "geo::Mesh::split";
    annotate(unit, &other.annotations, "scoped");
    push(&unit->functions, &other);
    const struct plan *plan = make_plan(unit, &(struct plan_request){.all = true});
    CHECK_NUMBER(plan->wrapped, 1);
    CHECK_TEXT(explain(plan->sites.items[0].reason),
               "same symbol as geo::Mesh::split: its calls show as geo::Mesh::split");
}

/* Each kind has words of its own, and they call it a parse error just if the code does. */
static void check_wording(void)
{
    struct map seen = {0};
    for (int kind = 0; kind < REASON_KINDS; kind++) {
        const char *text = explain(because(kind));
        CHECK(text && map_add(&seen, text));
        CHECK(text && starts_with(text, "parse error") == is_parse_error(because(kind)));
    }
}

int main(void)
{
    watch_diagnostics(keep_message);
    EACH_ROW (row, rows)
        check_row(row);
    check_shared_symbol();
    check_wording();
    return check_status();
}
