#include "migrate/words.h"

#include "migrate/operands.h"
#include "plan/words.h"

#include <ctype.h>

static const char *quoted(const char *text)
{
    buffer out = {0};
    if (!strpbrk(text, " \t\"'=,\\") && *text != '#' && strcasecmp(text, "end") != 0)
        return text;
    for (; *text; text++)
        appendf(&out, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    return format("\"%s\"", text_of(out));
}

/* Less the leading parts that `label` has too, in any letter case. */
static const char *beyond(const char *stem, const char *label)
{
    strings parts = split(label, ":");
    each (part, parts) {
        size_t length = strlen(*part);
        if (strncasecmp(stem, *part, length) == 0 && stem[length] == ':')
            stem += length + strspn(stem + length, ":");
    }
    return stem;
}

/* Gives the text without the name of its function in front. For a function called add, that is a
 * leading "add", "Field::add()" or the like. */
static const char *beyond_function(const char *text, const char *function)
{
    size_t length = strlen(function);
    for (const char *at = text; length && (at = strstr(at, function)); at++) {
        const char *rest = at + length;
        if ((at > text && at[-1] != ':') || is_name_byte(*rest))
            continue;
        rest += starts_with(rest, "()") ? strlen("()") : 0;
        return beyond_function(rest + strspn(rest, ": "), function);
    }
    return text;
}

/* The label that --keep-labels gives it, or null. */
static const char *kept_label(const struct labeling *labeling, const struct range *range)
{
    const struct name *name = &range->opening.name;
    return labeling->keeps_labels && !name->values.count && !name->is_inexact ? name->text : NULL;
}

/* The old one stays as far as it can, since scripts match on it. */
static const char *function_label(struct labeling *labeling, const struct host *host,
                                  const struct range *range)
{
    const struct site *site = host->site;
    const char *library = host->plan->name, *stem = stem_of(&range->opening.name);
    const char *rest = beyond(stem, library), *label = format("%s::%s", library, rest);
    if (!*rest || strcasecmp(rest, library) == 0 || range->opening.name.is_function ||
        (rest == stem &&
         (ends_with(site->label, format("::%s", rest)) || equal(rest, site->function->name))))
        return site->label;
    void **owner = map_slot(&labeling->owners, label);
    *owner = *owner ? *owner : (void *)site->function->qualified_name;
    return equal(*owner, site->function->qualified_name) ? label : site->label;
}

/* That of "size = ", or else the last in its code. */
static const char *field_name(const struct value *value)
{
    strings words = split(value->before, " =(,<[:");
    const char *sign = strrchr(value->before, '='), *name = "value";
    each_token (at, value->code)
        if (is_identifier(at) && !is(at, "this") && !ends_with(at->text, "_cast") &&
            !(at > value->code.first && is(at - 1, "<")))
            name = at->text;
    const char *word =
        words.count && sign && !sign[1 + strspn(sign + 1, " ")] ? words.items[words.count - 1] : "";
    for (const char *at = word; *at; at++)
        if (!is_name_byte(*at))
            return name;
    return *word && !isdigit((unsigned char)*word) ? word : name;
}

bool is_parameter(const struct host *host, const char *name)
{
    each (parameter, host->site->function->signature.parameters)
        if (equal(parameter->name, name))
            return true;
    return false;
}

/* An annotation that is being put together. */
struct wording {
    const struct host *host;
    struct range *range;
    struct phrase passed;  /* the code between it and the range, which a phase has none of */
    strings words, fields; /* the second has the names that are taken */
};

static const char *add_field(struct wording *wording, const char *name, const char *code)
{
    while (contains(wording->fields, name))
        name = format("%s_", name);
    push(&wording->fields, name);
    return equal(name, code) && is_parameter(wording->host, name) ? name
                                                                  : format("%s(%s)", name, code);
}

static void add_shown(struct wording *wording)
{
    struct range *range = wording->range;
    strings fields = {0}, shown = {0};
    each (value, range->opening.name.values) {
        const char *code = value_above(wording->passed, value->code);
        code = value->cast ? format("(%s)(%s)", value->cast, code) : code;
        push(&fields, add_field(wording, field_name(value), code));
        push(&shown, format("%s={%s}", wording->fields.items[wording->fields.count - 1],
                            spell(value->code)));
    }
    if (!fields.count)
        return;
    range->label = format("%s(%s)", range->label, join(shown, ", "));
    push(&wording->words, format("show=%s", join(fields, ",")));
}

static void add_formulas(struct wording *wording)
{
    const struct opening *opening = &wording->range->opening;
    const char *payload =
        formula_above(wording->host->context.code, wording->passed, opening->payload);
    const char *condition =
        formula_above(wording->host->context.code, wording->passed, opening->condition);
    if (*payload) {
        struct value value = {"", .code = tokens_in(wording->host->context.code,
                                                    opening->payload.pieces.items[0].code)};
        push(&wording->words, format("args=%s", add_field(wording, field_name(&value), payload)));
    }
    if (*condition)
        push(&wording->words, format("when=%s", quoted(condition)));
}

/* Those that it would not inherit, which become the `outer` ones. */
static void add_settings(struct wording *wording, struct settings *outer)
{
    const struct settings *own = &wording->range->opening.settings;
    enum level level = own->level ? own->level : LEVEL_API;
    if (level != (outer->level ? outer->level : LEVEL_API))
        push(&wording->words, format("level=%s", level_names[level]));
    if (own->color && own->color != outer->color)
        push(&wording->words, format("color=#%06X", own->color & 0xFFFFFF));
    if (own->domain &&
        !equal(own->domain, outer->domain ? outer->domain : wording->host->plan->name))
        push(&wording->words, format("domain=%s", quoted(own->domain)));
    if (own->category && !(outer->category && equal(own->category, outer->category)))
        push(&wording->words, format("category=%s", quoted(own->category)));
    override_settings(outer, own);
    outer->level = level;
}

strings annotation_words(struct labeling *labeling, const struct host *host, struct range *range,
                         struct outer *outer)
{
    struct wording wording = {host, range, .passed = code_before(host, range)};
    const char *kept = kept_label(labeling, range);
    outer->range = range;
    outer->label = range->label = kept ? kept : function_label(labeling, host, range);
    push(&wording.words, range->opening.effects & HOLDS_UNIQUE ? "unique" : "scoped");
    if (!equal(range->label, host->site->label))
        push(&wording.words,
             format("label=%s",
                    quoted(kept ? format("::%s", kept)
                                : range->label + strlen(host->plan->name) + strlen("::"))));
    add_settings(&wording, &outer->settings);
    add_shown(&wording);
    add_formulas(&wording);
    return wording.words;
}

/* Whether the range around the body shows all that a step's name does. */
static bool shows_all(const struct host *host, const struct range *outer, const struct range *step)
{
    each (wanted, step->opening.name.values) {
        bool is_shown = false;
        for (size_t i = 0; outer && i < outer->opening.name.values.count; i++)
            is_shown |= equal(spell(outer->opening.name.values.items[i].code), spell(wanted->code));
        if (!is_shown || !value_above(code_before(host, step), wanted->code))
            return false;
    }
    return true;
}

static const char *phase_name(const struct host *host, const struct range *range,
                              struct outer outer)
{
    const struct name *name = &range->opening.name;
    const char *after = name->values.count ? strrchr(name->text, '}') + 1 : name->text;
    const char *rest =
        shows_all(host, outer.range, range) || !*stem_of(name) ? after : stem_of(name);
    rest = beyond(rest + strspn(rest, ": "), outer.range ? outer.range->opening.name.start : "");
    rest = beyond(beyond(rest, outer.label), host->site->label);
    rest = beyond_function(rest, host->site->function->name);
    return *rest && !name->is_function ? rest : "body";
}

strings phase_words(const struct labeling *labeling, const struct host *host, struct range *range,
                    struct outer outer)
{
    struct wording wording = {.host = host, .range = range};
    const char *name = phase_name(host, range, outer), *kept = kept_label(labeling, range);
    range->label = format("%s::%s", outer.label, name);
    push(&wording.words, format("phase %s", quoted(name)));
    if (kept && !equal(kept, range->label))
        push(&wording.words, format("label=%s", quoted(format("::%s", range->label = kept))));
    add_settings(&wording, &outer.settings);
    if (!shows_all(host, outer.range, range))
        add_shown(&wording);
    add_formulas(&wording);
    return wording.words;
}
