#include "plan/expressions.h"

#include "plan/misfits.h"
#include "plan/reach.h"

#include <ctype.h>
#include <stdlib.h>

enum use { USE_VALUE, USE_ARRAY, USE_CONDITION };

struct builder {
    const struct plan *plan;
    struct site *site;
    struct expressions *expressions;
    probes *probes;
    enum expression_group group; /* of the terms that are being added */
    const struct step *step;     /* null unless they are a phase's */
};

static void refuse(const struct builder *builder, const struct term *term, const char *message)
{
    report_misfit(builder->plan, builder->site, builder->group,
                  (struct misfit){term->place, message});
}

/* The parameters that the source has, less `this`. */
static const struct parameter *parameter_at(const struct function *function, size_t number)
{
    size_t index = number - 1 + function->signature.has_this;
    return number && index < function->signature.parameters.count
               ? &function->signature.parameters.items[index]
               : NULL;
}

/* $1, $2, ... or $last */
static const struct parameter *parameter_called(const struct function *function, const char *word)
{
    const struct signature *signature = &function->signature;
    return parameter_at(function, equal(word, "$last")
                                      ? signature->parameters.count - signature->has_this
                                      : strtoul(word + 1, NULL, 10));
}

static const char *result_name(const struct builder *builder, const struct term *term,
                               bool after_call)
{
    const struct function *function = builder->site->function;
    if (!after_call)
        error_at(term->place, "'args=', 'show=', 'end=' and a 'when=' with no span are read before "
                              "the call, which has no result yet");
    else if (function->body)
        error_at(term->place,
                 "a guard cannot read the result of '%s'; use an output parameter or a member, or "
                 "--mode link",
                 function->qualified_name);
    else if (!function->signature.result)
        refuse(builder, term, format("'%s' has no result", function->qualified_name));
    else if (!builder->site->entries.items[0].typed && !function->signature.result_place)
        refuse(builder, term, format(RESULT_OUT_OF_REACH, function->qualified_name));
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
    if (equal(word, "$i") && use == USE_CONDITION && after_call && !builder->site->settings.begin)
        return builder->expressions->uses_index = true, "nvgen_i";
    if (*word == '$') {
        const struct parameter *parameter = parameter_called(function, word);
        if (!parameter || !*parameter->name)
            refuse(builder, term,
                   format(parameter ? "give '%s' a name for its parameter %s"
                                    : "'%s' has no parameter %s",
                          function->qualified_name, word));
        return parameter && *parameter->name ? parameter->name : NULL;
    }
    bool is_result = equal(word, "result") && !builder->step; /* a phase may mean a variable */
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

/* Inside a body the parameters are not const, so the compiler would let these through. */
static bool assigns(const char *code)
{
    for (const char *at = code; *at; at += strchr("\"'", *at) ? literal_length(at) : 1) {
        bool compares = at > code && strchr("=!<>", at[-1]) && !(at > code + 1 && at[-2] == at[-1]);
        if (starts_with(at, "++") || starts_with(at, "--") ||
            (*at == '=' && at[1] != '=' && !compares))
            return true;
    }
    return false;
}

static const char *translate(const struct builder *builder, const struct term *term, enum use use,
                             bool after_call)
{
    buffer code = {0};
    bool names_member = false;
    for (const char *at = term->code; *at;) {
        size_t length = name_length(at);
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
    if (builder->site->function->body && assigns(code))
        error_at(term->place, "an expression cannot change anything");
    struct expression *expression = NEW(struct expression);
    expression->name = term->name;
    expression->probe =
        (struct probe){.function = builder->site->function,
                       .place = term->place,
                       .offset = builder->step ? builder->step->annotation->offset : 0,
                       .code = code,
                       .asked = use == USE_ARRAY       ? format("(%s)[0]", code)
                                : use == USE_CONDITION ? format("(%s) ? 1 : 0", code)
                                                       : code,
                       .may_fail = is_in_shipped_rules(builder->plan, term->place),
                       .with_result = builder->expressions->uses_result && after_call};
    push(builder->probes, &expression->probe);
    return expression;
}

static struct expression *add_span(const struct builder *builder, const struct term *term,
                                   bool begins)
{
    if (!term)
        return NULL;
    bool all = equal(join(split(term->code, " \t"), ""), "*");
    if (all && (begins || term->count))
        error_at(term->place, "'*' stands for all keys only in 'end=%s(*)'", printable(term->name));
    else if (builder->site->function->body && (all || (begins && term->count)))
        error_at(term->place, "a guard cannot %s; use --mode link",
                 all ? "end all spans of a label" : "begin a span for each element");
    struct term key = {term->name, all ? "0" : term->code, term->place, all ? NULL : term->count};
    struct expression *span = add(builder, &key, key.count ? USE_ARRAY : USE_VALUE, begins);
    if (span) {
        span->count = add(builder, key.count, USE_VALUE, begins);
        span->all = all;
    }
    return span;
}

static const char *field_name(const struct function *function, const char *name)
{
    const struct parameter *parameter = *name == '$' ? parameter_called(function, name) : NULL;
    return !parameter                ? name
           : *parameter->source_name ? parameter->source_name
                                     : format("arg%s", name + 1);
}

static void add_field(const struct builder *builder, struct term term, bool optional, bool shown)
{
    term.name = field_name(builder->site->function, term.name);
    each (earlier, builder->expressions->fields) {
        if ((*earlier)->shown != shown || !equal((*earlier)->name, term.name))
            continue;
        if (!optional)
            error_at(term.place, "the field '%s' is given twice", term.name);
        return;
    }
    struct expression *field = add(builder, &term, USE_VALUE, false);
    if (field) {
        const struct body *body = builder->site->function->body;
        field->optional = optional;
        field->shown = shown;
        field->probe.may_be_type =
            body && body->unit->language != LANGUAGE_C && !term.code[name_length(term.code)];
        push(&builder->expressions->fields, field);
    }
}

static void add_fields(const struct builder *builder, const terms *list, bool shown)
{
    const struct term *star = NULL;
    each (term, *list)
        if (term->code)
            add_field(builder, *term, false, shown);
        else
            star = term;
    for (size_t number = 1; star && parameter_at(builder->site->function, number); number++) {
        const char *name = format("$%zu", number);
        const struct parameter *parameter = parameter_at(builder->site->function, number);
        if (!parameter->is_pack && *parameter->name)
            add_field(builder, (struct term){name, name, star->place, NULL}, true, shown);
    }
}

static struct place place_of(const struct settings *settings)
{
    const terms *list = settings->show   ? settings->show
                        : settings->args ? settings->args
                                         : settings->ends;
    const struct term *term = list              ? list->items
                              : settings->begin ? settings->begin
                                                : settings->when;
    return term ? term->place : settings->bytes ? settings->bytes->place : NOWHERE;
}

/* A class comes back in memory if it is large or has a destructor. The answer is the size of an
 * array. */
static void ask_if_in_memory(const struct builder *builder, const struct unit *unit)
{
    const struct function *function = builder->site->function;
    const char *type = function->signature.result_type;
    struct probe *probe = builder->expressions->in_memory = NEW(struct probe);
    *probe = (struct probe){
        .function = function,
        .place = place_of(&builder->site->settings),
        .may_fail = is_in_shipped_rules(builder->plan, place_of(&builder->site->settings)),
        .asked = format(
            "(char(*)[1 + (sizeof(%s) > %d%s)])0", type,
            starts_with(unit->target, "x86_64") ? 16 : 64,
            unit->language == LANGUAGE_C ? "" : format(" || !__has_trivial_destructor(%s)", type))};
    push(builder->probes, probe);
}

/* What decides whether the range opens, and with which values. */
static void add_opening(struct builder builder, const struct settings *settings)
{
    builder.group = GROUP_FIELDS;
    if (settings->show)
        add_fields(&builder, settings->show, true);
    if (settings->args)
        add_fields(&builder, settings->args, false);
    builder.group = GROUP_SPANS;
    builder.expressions->condition = add(&builder, condition_of(settings), USE_CONDITION, false);
}

static void prepare_phases(const struct plan *plan, struct site *site, probes *list)
{
    each (phase, site->phases) {
        const struct step *step = phase->step;
        if (!phase->label || !has_expressions(&phase->settings) || step->no_guard || step->mistake)
            continue;
        phase->expressions = NEW(struct expressions);
        add_opening((struct builder){plan, site, phase->expressions, list, .step = step},
                    &phase->settings);
    }
}

static void prepare_site(const struct plan *plan, struct site *site, probes *list)
{
    const struct settings *settings = &site->settings;
    const char *obstacle = site->function->body || site->entries.items[0].typed
                               ? NULL
                               : replay_obstacle(site->function);
    struct expressions *expressions = site->expressions = NEW(struct expressions);
    if (obstacle) {
        struct misfit misfit = {place_of(settings),
                                format("expressions cannot reach the arguments of '%s': %s",
                                       site->function->qualified_name, obstacle)};
        report_misfit(plan, site, settings->args || settings->show ? GROUP_FIELDS : GROUP_SPANS,
                      misfit);
        if ((settings->begin || settings->ends || settings->when) &&
            is_in_shipped_rules(plan, misfit.place))
            report_misfit(plan, site, GROUP_SPANS, misfit);
        return;
    }
    if (settings->bytes && !settings->begin)
        error_at(settings->bytes->place, "'bytes=' is the size of a span; add 'begin='");

    struct builder builder = {plan, site, expressions, list, GROUP_SPANS, NULL};
    add_opening(builder, settings);
    for (size_t i = 0; settings->ends && i < settings->ends->count; i++) {
        struct expression *end = add_span(&builder, &settings->ends->items[i], false);
        if (end)
            push(&expressions->ends, end);
    }
    expressions->begin = add_span(&builder, settings->begin, true);
    if (!condition_of(settings))
        expressions->when = add(&builder, settings->when, USE_CONDITION, true);
    expressions->bytes = add(&builder, settings->bytes, USE_VALUE, true);
    if (expressions->uses_result && !site->entries.items[0].typed &&
        equal(site->function->signature.result_place, "object"))
        ask_if_in_memory(&builder, plan->unit);
}

probes prepare_expressions(struct plan *plan)
{
    probes list = {0};
    struct map refused = {0};
    each (site, plan->sites) {
        prepare_phases(plan, site, &list);
        if (site->reason || !has_expressions(&site->settings))
            continue;
        struct place place = place_of(&site->settings);
        if (!plan->unit->library_name)
            prepare_site(plan, site, &list);
        else if (map_add(&refused, format("%s:%u", place.file ? place.file : "", place.line)))
            error_at(place,
                     "an expression needs the prototype of '%s', and a symbol has none; name a "
                     "header that declares it",
                     site->function->qualified_name);
    }
    return list;
}
