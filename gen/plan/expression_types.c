/* Holds what the parser found out about the expressions against their use. */
#include "plan/expressions.h"

/* The runtime's limit. */
enum { MOST_FIELDS = 32 };

static void require(const struct expression *expression, bool takes_address, const char *what)
{
    if (!expression || expression->probe.failed)
        return;
    enum value_sort sort = expression->probe.sort;
    if (sort > VALUE_UINT64 && sort != VALUE_DEPENDENT &&
        !(takes_address && (sort == VALUE_ADDRESS || sort == VALUE_TEXT)))
        error_at(expression->probe.place, "%s, but in '%s' this is %s", what,
                 expression->probe.function->qualified_name, expression->probe.type);
}

static void check_fields(struct expressions *expressions)
{
    __typeof__(expressions->fields) kept = {0};
    each (at, expressions->fields) {
        struct probe *probe = &(*at)->probe;
        if ((*at)->optional && probe->sort == VALUE_TEXT) /* it may be a buffer with no end */
            probe->sort = VALUE_ADDRESS;
        if ((*at)->optional && probe->sort == VALUE_STRING)
            probe->sort = VALUE_OTHER;
        if (probe->sort != VALUE_OTHER && kept.count < MOST_FIELDS)
            push(&kept, *at);
        else if (probe->sort != VALUE_OTHER)
            error_at(probe->place, "'args=' and 'show=' have at most %d fields together",
                     MOST_FIELDS);
        else if (!(*at)->optional && !probe->failed)
            error_at(probe->place,
                     "a field is a number, an enum, a pointer or text, but in '%s' this is %s; "
                     "compute one, as in n(%s.size())",
                     probe->function->qualified_name, probe->type, (*at)->name);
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

void check_expressions(const struct plan *plan, probes list)
{
    static const char key[] = "a span's key is an integer or a pointer";
    static const char count[] = "a count is an integer";
    if (plan->request->mode == MODE_PRELOAD && list.count)
        check_symbols(plan, list);
    struct map begun = {0};
    each (site, plan->sites)
        if (site->settings.begin)
            map_add(&begun, site->settings.begin->name);
    each (site, plan->sites) {
        struct expressions *expressions = site->expressions;
        if (!expressions)
            continue;
        const struct probe *in_memory = expressions->in_memory;
        if (in_memory && in_memory->type && !ends_with(in_memory->type, "[2]"))
            error_at(in_memory->place, RESULT_OUT_OF_REACH, site->function->qualified_name);
        check_fields(expressions);
        require_early(expressions->begin);
        require_early(expressions->when);
        require_early(expressions->bytes);
        require(expressions->begin, true, key);
        require(expressions->begin ? expressions->begin->count : NULL, false, count);
        require(expressions->bytes, false, "'bytes=' is an integer");
        each (end, expressions->ends) {
            require((*end)->count, false, count);
            require(*end, true, key);
            if (map_add(&begun, (*end)->name))
                warning_at((*end)->probe.place, "no function here begins the span '%s'",
                           printable((*end)->name));
        }
    }
}
