#include "plan/expressions.h"

#include "plan/reach.h"

#include <ctype.h>
#include <stdlib.h>

/* The runtime's limits. */
enum { MOST_FIELDS = 32, MOST_STACK_WORDS = 32 };

enum use { USE_VALUE, USE_KEY, USE_KEYS, USE_NUMBER, USE_CONDITION };

struct builder {
    const struct site *site;
    struct expressions *expressions;
    probes *probes;
};

bool has_expressions(const struct settings *settings)
{
    return settings->args || settings->begin || settings->ends || settings->when || settings->bytes;
}

/* The parameters that the source has, less `this`. */
static const struct parameter *parameter_at(const struct function *function, size_t number)
{
    size_t index = number - 1 + function->signature.has_this;
    return number && index < function->signature.parameters.count
               ? &function->signature.parameters.items[index]
               : NULL;
}

static const char *result_name(const struct builder *builder, const struct term *term,
                               bool after_call)
{
    const struct function *function = builder->site->function;
    if (!after_call)
        error_at(term->place,
                 "'args=' and 'end=' are read before the call, which has no result yet");
    else if (!function->signature.result)
        error_at(term->place, "'%s' has no result", function->qualified_name);
    else if (!builder->site->entries.items[0].typed && !function->signature.result_place)
        error_at(term->place,
                 "the result of '%s' is out of reach: here it must be a number, a pointer, a "
                 "reference, or a class with a destructor",
                 function->qualified_name);
    else
        return builder->expressions->uses_result = true, "nvgen_result";
    return NULL;
}

/* What a word of the expression is called in the wrapper; null after an error. After the call,
 * `result` is the function's even if a parameter has that name. */
static const char *translate_word(const struct builder *builder, const struct term *term,
                                  const char *word, enum use use, bool after_call)
{
    const struct function *function = builder->site->function;
    if (equal(word, "$i") && use == USE_CONDITION && !builder->site->settings.begin)
        return builder->expressions->uses_index = true, "nvgen_i";
    if (*word == '$') {
        const struct parameter *parameter = parameter_at(function, strtoul(word + 1, NULL, 10));
        if (!parameter)
            error_at(term->place, "'%s' has no parameter %s", function->qualified_name, word);
        return parameter ? parameter->name : NULL;
    }
    bool is_result = equal(word, "result");
    each (parameter, function->signature.parameters)
        if (equal(parameter->source_name, word) &&
            !(is_result && after_call && function->signature.result))
            return parameter->name;
    return is_result ? result_name(builder, term, after_call) : word;
}

static size_t literal_length(const char *at)
{
    size_t length = 1;
    while (at[length] && at[length] != *at)
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] != '\0');
}

static const char *translate(const struct builder *builder, const struct term *term, enum use use,
                             bool after_call)
{
    buffer code = {0};
    bool names_member = false;
    for (const char *at = term->code; *at;) {
        size_t length = 0;
        while (is_name_byte(at[length]))
            length++;
        const char *piece = copy_bytes(at, length               ? length
                                           : strchr("\"'", *at) ? literal_length(at)
                                                                : 1);
        const char *written =
            length && !names_member ? translate_word(builder, term, piece, use, after_call) : piece;
        if (!written)
            return NULL;
        append(&code, written);
        at += strlen(piece);
        if (!isspace((unsigned char)*piece))
            names_member =
                *piece == '.' || ends_with(text_of(code), "->") || ends_with(text_of(code), "::");
    }
    return text_of(code);
}

static struct expression *add(const struct builder *builder, const struct term *term, enum use use,
                              bool after_call)
{
    const char *code = term ? translate(builder, term, use, after_call) : NULL;
    if (!code)
        return NULL;
    struct expression *expression = NEW(struct expression);
    expression->name = term->name;
    expression->probe =
        (struct probe){.function = builder->site->function,
                       .place = term->place,
                       .code = code,
                       .asked = use == USE_KEYS        ? format("(%s)[0]", code)
                                : use == USE_CONDITION ? format("(%s) ? 1 : 0", code)
                                                       : code,
                       .with_result = builder->expressions->uses_result && after_call};
    push(builder->probes, &expression->probe);
    return expression;
}

static const char *field_name(const struct function *function, const char *name)
{
    const struct parameter *parameter =
        *name == '$' ? parameter_at(function, strtoul(name + 1, NULL, 10)) : NULL;
    return !parameter                ? name
           : *parameter->source_name ? parameter->source_name
                                     : format("arg%s", name + 1);
}

static void add_field(const struct builder *builder, struct term term, bool optional)
{
    term.name = field_name(builder->site->function, term.name);
    each (earlier, builder->expressions->fields) {
        if (!equal((*earlier)->name, term.name))
            continue;
        if (!optional)
            error_at(term.place, "the field '%s' is given twice", term.name);
        return;
    }
    struct expression *field = add(builder, &term, USE_VALUE, false);
    if (field) {
        field->optional = optional;
        push(&builder->expressions->fields, field);
    }
}

static void add_fields(const struct builder *builder, const terms *args)
{
    const struct term *star = NULL;
    each (term, *args)
        if (term->code)
            add_field(builder, *term, false);
        else
            star = term;
    for (size_t number = 1; star && parameter_at(builder->site->function, number); number++) {
        const char *name = format("$%zu", number);
        add_field(builder, (struct term){name, name, star->place, NULL}, true);
    }
}

static struct place place_of(const struct settings *settings)
{
    const terms *list = settings->args ? settings->args : settings->ends;
    const struct term *term = list              ? list->items
                              : settings->begin ? settings->begin
                                                : settings->when;
    return term ? term->place : settings->bytes ? settings->bytes->place : NOWHERE;
}

/* Why the thunk cannot hand the arguments to the expressions, or null. */
static const char *replay_obstacle(const struct function *function)
{
    const struct signature *signature = &function->signature;
    if (frame_obstacle(function))
        return format("it %s", frame_obstacle(function));
    if (signature->wide || signature->stack_words > MOST_STACK_WORDS)
        return "its arguments are too large";
    return signature->unnameable;
}

static void prepare_site(struct site *site, probes *list)
{
    const struct settings *settings = &site->settings;
    const char *obstacle = site->entries.items[0].typed ? NULL : replay_obstacle(site->function);
    if (obstacle) {
        error_at(place_of(settings), "expressions cannot reach the arguments of '%s': %s",
                 site->function->qualified_name, obstacle);
        return;
    }
    if (settings->bytes && !settings->begin)
        error_at(settings->bytes->place, "'bytes=' is the size of a span; add 'begin='");
    if (settings->when && !settings->begin && !settings->ends)
        error_at(settings->when->place, "'when=' is about a span; add 'begin=' or 'end='");

    struct expressions *expressions = site->expressions = NEW(struct expressions);
    struct builder builder = {site, expressions, list};
    if (settings->args)
        add_fields(&builder, settings->args);
    for (size_t i = 0; settings->ends && i < settings->ends->count; i++) {
        const struct term *term = &settings->ends->items[i];
        struct expression *end = add(&builder, term, term->count ? USE_KEYS : USE_KEY, false);
        if (end) {
            end->count = add(&builder, term->count, USE_NUMBER, false);
            push(&expressions->ends, end);
        }
    }
    expressions->begin = add(&builder, settings->begin, USE_KEY, true);
    expressions->when = add(&builder, settings->when, USE_CONDITION, true);
    expressions->bytes = add(&builder, settings->bytes, USE_NUMBER, true);
}

probes prepare_expressions(struct plan *plan)
{
    probes list = {0};
    each (site, plan->sites)
        if (!site->reason && has_expressions(&site->settings))
            prepare_site(site, &list);
    return list;
}

static void require(const struct expression *expression, bool takes_address, const char *what)
{
    if (!expression || expression->probe.failed)
        return;
    enum value_sort sort = expression->probe.sort;
    if (sort > VALUE_UINT64 && !(takes_address && (sort == VALUE_ADDRESS || sort == VALUE_TEXT)))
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
        if (probe->sort != VALUE_OTHER && kept.count < MOST_FIELDS)
            push(&kept, *at);
        else if (probe->sort != VALUE_OTHER)
            error_at(probe->place, "a payload has at most %d fields", MOST_FIELDS);
        else if (!(*at)->optional && !probe->failed)
            error_at(probe->place,
                     "a field is a number, an enum, a pointer or text, but in '%s' this is %s; "
                     "compute one, as in n(%s.size())",
                     probe->function->qualified_name, probe->type, (*at)->name);
    }
    expressions->fields = kept;
}

void check_expressions(const struct plan *plan)
{
    static const char key[] = "a span's key is an integer or a pointer";
    struct map begun = {0};
    each (site, plan->sites)
        if (site->settings.begin)
            map_add(&begun, site->settings.begin->name);
    each (site, plan->sites) {
        struct expressions *expressions = site->expressions;
        if (!expressions)
            continue;
        check_fields(expressions);
        require(expressions->begin, true, key);
        require(expressions->bytes, false, "'bytes=' is an integer");
        each (end, expressions->ends) {
            require((*end)->count, false, "a count is an integer");
            require(*end, true, key);
            if (map_add(&begun, (*end)->name))
                warning_at((*end)->probe.place, "no function here begins the span '%s'",
                           printable((*end)->name));
        }
    }
}
