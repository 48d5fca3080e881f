/* Holds what the parser found out about the expressions against their use. */
#include "plan/expressions.h"
#include "plan/misfits.h"

/* The runtime takes no more fields than this for one range. */
enum { MOST_FIELDS = 32 };

struct check {
    const struct plan *plan;
    struct site *site;
    enum expression_group group;
};

static void refuse(const struct check *check, const struct probe *probe, const char *message)
{
    report_misfit(check->plan, check->site, check->group, (struct misfit){probe->place, message});
}

/* The parser has complained of a failure already, unless the probe was allowed to fail. */
static bool compiles(const struct check *check, const struct probe *probe)
{
    if (probe->failed && probe->may_fail)
        refuse(check, probe, probe->failure ? probe->failure : "it fails in one configuration");
    return !probe->failed;
}

static void require(const struct check *check, const struct expression *expression,
                    bool takes_address, const char *what)
{
    if (!expression || !compiles(check, &expression->probe))
        return;
    enum value_sort sort = expression->probe.sort;
    if (sort > VALUE_UINT64 && sort != VALUE_DEPENDENT &&
        !(takes_address && (sort == VALUE_ADDRESS || sort == VALUE_TEXT)))
        refuse(check, &expression->probe,
               format("%s, but in '%s' this is %s", what,
                      expression->probe.function->qualified_name, expression->probe.type));
}

static void check_fields(const struct check *check, struct expressions *expressions)
{
    __typeof__(expressions->fields) kept = {0};
    each (at, expressions->fields) {
        struct probe *probe = &(*at)->probe;
        if (!compiles(check, probe))
            continue;
        if ((*at)->optional && probe->sort == VALUE_TEXT) /* it may be a buffer with no end */
            probe->sort = VALUE_ADDRESS;
        if ((*at)->optional && probe->sort == VALUE_STRING)
            probe->sort = VALUE_OTHER;
        if (probe->sort != VALUE_OTHER && kept.count < MOST_FIELDS)
            push(&kept, *at);
        else if (probe->sort != VALUE_OTHER)
            error_at(probe->place, "'args=' and 'show=' have at most %d fields together",
                     MOST_FIELDS);
        else if (!(*at)->optional)
            refuse(
                check, probe,
                format("a field is a number, an enum, a pointer or text, but in '%s' this is %s; "
                       "compute one, as in n(%s.size())",
                       probe->function->qualified_name, probe->type, (*at)->name));
    }
    expressions->fields = kept;
}

/* A preloaded object cannot see a library under RTLD_LOCAL, and is loaded where there is none. */
static void check_symbols(const struct plan *plan, probes list)
{
    struct map unwrapped = {0};
    each (site, plan->sites)
        each (symbol, site->function->symbols)
            if (site->reason)
                *map_slot(&unwrapped, symbol->name) = (void *)site->function;
    each (at, list) {
        if ((*at)->failed)
            continue;
        if ((*at)->variable)
            error_at((*at)->place, "in preload mode an expression cannot name the variable '%s'",
                     (*at)->variable);
        each (symbol, (*at)->functions) {
            const struct function *function = map_get(&unwrapped, *symbol);
            if (function)
                error_at((*at)->place,
                         "in preload mode an expression can call '%s' only if that is wrapped too; "
                         "'level=all' keeps its range off",
                         function->qualified_name);
        }
    }
}

/* By its text: in a template the types do not tell. */
static bool changes(const char *body, const char *name)
{
    static const char *const before[] = {"move(", ">(", "swap(", "exchange(", "++", "--"};
    static const char *const after[] = {
        "++", "--", "+=", "-=", "*=", "/=", ".reset(", ".release(", ".clear(", ".swap("};
    const char *code = join(split(body, " \t\r\n"), "");
    for (size_t i = 0; i < COUNT(before); i++)
        if (strstr(code, format("%s%s%s", before[i], name, ends_with(before[i], "(") ? ")" : "")))
            return true;
    for (const char *at = code; (at = strstr(at, name)); at++) {
        const char *rest = at + strlen(name);
        if (at > code && (is_name_byte(at[-1]) || strchr(".>", at[-1])))
            continue;
        for (size_t i = 0; i < COUNT(after); i++)
            if (starts_with(rest, after[i]))
                return true;
        if (*rest == '=' && rest[1] != '=' && at[-1] != '*')
            return true;
    }
    return false;
}

/* What reads memory runs as the body returns. C has no way to do that, and only scalars can be kept
 * as the caller gave them. */
static void require_early(const struct expression *expression)
{
    const struct function *function = expression ? expression->probe.function : NULL;
    if (!function || !function->body || !expression->probe.reads_memory)
        return;
    const struct body *body = function->body;
    if (body->unit->language == LANGUAGE_C)
        error_at(expression->probe.place,
                 "in C, a guard cannot read memory or call a function after the body of '%s'; use "
                 "its parameters alone, or --mode link",
                 function->qualified_name);
    each (parameter, function->signature.parameters)
        if (!parameter->is_scalar && !parameter->is_reference && *parameter->name && body->end &&
            mentions(expression->probe.code, parameter->name) &&
            changes(
                copy_bytes(text_of(body->source->text) + body->offset, body->end - body->offset),
                parameter->name))
            error_at(expression->probe.place,
                     "this is read after the body of '%s', which changes '%s' or moves from it; "
                     "use what the body leaves behind",
                     function->qualified_name, parameter->source_name);
}

static void check_spans(const struct check *check)
{
    static const char key[] = "a span's key is an integer or a pointer";
    static const char count[] = "a count is an integer";
    const struct expressions *expressions = check->site->expressions;
    const struct probe *in_memory = expressions->in_memory;
    if (in_memory && compiles(check, in_memory) && in_memory->type &&
        !ends_with(in_memory->type, "[2]"))
        refuse(check, in_memory,
               format(RESULT_OUT_OF_REACH, check->site->function->qualified_name));
    require_early(expressions->begin);
    require_early(expressions->when);
    require_early(expressions->bytes);
    require(check, expressions->begin, true, key);
    require(check, expressions->begin ? expressions->begin->count : NULL, false, count);
    require(check, expressions->bytes, false, "'bytes=' is an integer");
    if (expressions->when)
        compiles(check, &expressions->when->probe);
    if (expressions->condition)
        compiles(check, &expressions->condition->probe);
    each (end, expressions->ends) {
        require(check, (*end)->count, false, count);
        require(check, *end, true, key);
    }
}

static void note_loss(const struct site *site, struct misfit misfit, const char *lost)
{
    note_at(
        misfit.place,
        "'%s' gets its range without %s, since this rule does not fit the installed header (%s)",
        site->function->qualified_name, lost, misfit.message);
}

/* Takes the groups that report_misfit has marked from the site, each with a note. */
static void drop_misfits(struct site *site)
{
    struct expressions *expressions = site->expressions;
    struct settings *settings = &site->settings;
    struct misfit of_fields = site->misfits[GROUP_FIELDS], of_spans = site->misfits[GROUP_SPANS];
    if (of_fields.message) {
        note_loss(site, of_fields, "fields");
        settings->args = settings->show = NULL;
        expressions->fields.count = 0;
    }
    if (of_spans.message) {
        note_loss(site, of_spans, condition_of(settings) ? "its condition" : "spans");
        drop_spans(settings);
        *expressions = (struct expressions){.fields = expressions->fields};
    }
    if (!has_expressions(settings))
        site->expressions = NULL;
}

void check_expressions(const struct plan *plan, probes list)
{
    if (plan->request->mode == MODE_PRELOAD && list.count)
        check_symbols(plan, list);
    struct map begun = {0};
    each (site, plan->sites)
        if (site->settings.begin)
            map_add(&begun, site->settings.begin->name);
    each (site, plan->sites) {
        each (phase, site->phases)
            if (phase->expressions)
                check_fields(&(struct check){plan, site, GROUP_FIELDS}, phase->expressions);
        if (!site->expressions)
            continue;
        check_fields(&(struct check){plan, site, GROUP_FIELDS}, site->expressions);
        check_spans(&(struct check){plan, site, GROUP_SPANS});
        each (end, site->expressions->ends)
            if (map_add(&begun, (*end)->name))
                warning_at((*end)->probe.place, "no function here begins the span '%s'",
                           printable((*end)->name));
        drop_misfits(site);
    }
}
