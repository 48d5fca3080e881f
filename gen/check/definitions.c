#include "check/definitions.h"

#include "base/files.h"
#include "driver/outline.h"

static struct defined *define(struct library *library, struct defined definition)
{
    void **slot = map_slot(&library->by_name, last_part(definition.name));
    struct defined **last = (struct defined **)slot;
    while (*last)
        last = &(*last)->next;
    *last = NEW(struct defined);
    **last = definition;
    return *last;
}

static parameter_texts read_parameters(struct phrase list)
{
    parameter_texts parameters = {0};
    phrases parts = split_at(list, ",", true);
    each (part, parts) {
        struct phrase head = until(part->first, part->end, " = [ ");
        if (is_empty(head))
            continue;
        push(&parameters,
             {is_identifier(head.end - 1) ? head.end[-1].text : "__VA_ARGS__",
              is(head.end, "=") ? (struct phrase){head.end + 1, part->end} : (struct phrase){0},
              find_token(head, "...") != NULL});
    }
    return parameters;
}

/* Of what starts at `template`. */
static parameter_texts read_template_parameters(const struct token *at, const struct token *end)
{
    return read_parameters(is(at, "template") ? read_qualified(at, end).arguments
                                              : (struct phrase){0});
}

static void define_macro(struct library *library, const struct code *code, struct phrase line)
{
    const struct token *open = line.first + 1;
    bool takes = open < line.end && is(open, "(") && !open->is_spaced;
    define(library, (struct defined){.kind = MACRO,
                                     .name = line.first->text,
                                     .code = code,
                                     .body = {takes ? after_group(open, line.end) : open, line.end},
                                     .takes_arguments = takes,
                                     .parameters = read_parameters(takes ? inside(open, line.end)
                                                                         : (struct phrase){0})});
}

static void define_function(struct library *library, const struct code *code,
                            const struct outline_item *item)
{
    struct phrase whole = tokens_in(code, item->extent);
    const char *name = last_part(item->name);
    each_token (token, whole)
        if (is(token, name + (*name == '~')) && is(token + 1, "(")) {
            define(library,
                   (struct defined){.kind = FUNCTION,
                                    .name = item->name,
                                    .code = code,
                                    .body = {until(token + 1, whole.end, " : { ").end, whole.end},
                                    .takes_arguments = true,
                                    .parameters = read_parameters(inside(token + 1, whole.end)),
                                    .template_parameters =
                                        read_template_parameters(whole.first, whole.end)});
            return;
        }
}

/* Classes, aliases and variables, in a stretch that holds no function's body. */
static void define_others(struct library *library, const struct code *code, struct phrase stretch)
{
    const struct token *end = phrase_of(code->tokens).end, *template = NULL;
    for (const struct token *at = stretch.first; at < stretch.end;) {
        if (is_among(at, " template ( ")) {
            template = is(at, "template") ? at : template;
            at = is(at, "(") ? after_group(at, end) : read_qualified(at, end).end;
            continue;
        }
        struct defined found = {.name = at->text, .code = code};
        bool follows = at > code->tokens.items && is_identifier(at);
        if (follows && is_among(at - 1, " class struct ") && is_among(at + 1, " { : final ")) {
            found.kind = CLASS;
            found.body = inside(until(at, end, " { ; ").end, end);
        } else if (follows && is_among(at + 1, " = { ") &&
                   !is_among(at - 1, " namespace enum :: ")) {
            found.kind = is(at - 1, "using") ? ALIAS : VARIABLE;
            found.body = is(at + 1, "{")       ? inside(at + 1, end)
                         : found.kind == ALIAS ? until(at + 2, end, " ; ")
                                               : until(at + 2, end, " ; , ");
        }
        if (found.kind && template)
            found.template_parameters = read_template_parameters(template, end);
        if (found.kind)
            define(library, found);
        template = is_among(at, " ; { } ") ? NULL : template;
        at++;
    }
}

const struct code *code_of(struct library *library, const char *path)
{
    const char *real = real_path(path) ? real_path(path) : path;
    struct code *code = map_get(&library->by_path, real);
    if (code)
        return code;
    code = *map_slot(&library->by_path, real) = read_code(path, real);
    push(&library->files, code);
    each (macro, code->macros)
        define_macro(library, code, phrase_of(*macro));
    outline items = read_outline(text_of(code->text));
    unsigned done = 0;
    each (item, items)
        if (item->kind == ITEM_DEFINITION && item->extent.start >= done) {
            define_others(library, code,
                          tokens_in(code, (struct extent){done, item->extent.start}));
            define_function(library, code, item);
            done = item->extent.end;
        }
    define_others(library, code,
                  tokens_in(code, (struct extent){done, (unsigned)code->text.count}));
    return code;
}

struct library *read_library(const struct unit *unit, strings openers)
{
    struct library *library = NEW(struct library);
    library->openers = openers;
    each (source, unit->sources)
        if ((*source)->in_scope || !((*source)->is_system || strstr((*source)->path, "/nvtx3/") ||
                                     strstr((*source)->path, "/Kokkos_")))
            code_of(library, (*source)->path);
    return library;
}

struct defined *definitions_of(const struct library *library, const char *name)
{
    return map_get(&library->by_name, last_part(name));
}

static bool is_used(const struct code *code, const char *namespace, const char *name)
{
    each (token, code->tokens)
        if (is(token, "using")) {
            const struct token *used = token + 1 + is(token + 1, "namespace");
            const char *last = last_part(read_qualified(used, phrase_of(code->tokens).end).name);
            if (equal(last, used == token + 1 ? name : last_part(namespace)))
                return true;
        }
    return false;
}

bool can_mean(const struct context *context, const char *written, const char *qualified)
{
    if (equal(written, qualified))
        return true;
    if (!ends_with(qualified, format("::%s", written)))
        return false;
    const char *outer = copy_bytes(qualified, strlen(qualified) - strlen(written) - 2);
    return starts_with(context->function, format("%s::", outer)) ||
           is_used(context->code, outer, written);
}

struct phrase value_of(const struct library *library, struct phrase name)
{
    struct qualified read = read_qualified(name.first, name.end);
    struct phrase value = {0};
    if (read.end != name.end)
        return value;
    for (const struct defined *one = definitions_of(library, read.name); one; one = one->next) {
        if (one->takes_arguments || (one->kind != VARIABLE && one->kind != MACRO))
            continue;
        if (value.first && !equal(spell(value), spell(one->body)))
            return (struct phrase){0};
        value = one->body;
    }
    return value;
}

static struct phrase argument_for(parameter_texts names, const struct parameter_text *parameter,
                                  phrases arguments)
{
    size_t index = (size_t)(parameter - names.items);
    if (index >= arguments.count)
        return parameter->fallback;
    if (!parameter->is_pack)
        return arguments.items[index];
    tokens rest = {0};
    for (size_t i = index; i < arguments.count; i++) {
        if (i > index)
            push(&rest, {.text = ","});
        each_token (token, arguments.items[i])
            push(&rest, *token);
    }
    return phrase_of(rest);
}

static const struct parameter_text *parameter_named(parameter_texts names, const struct token *at)
{
    each (parameter, names)
        if (is(at, parameter->name))
            return parameter;
    return NULL;
}

tokens substitute(const struct defined *definition, struct phrase body, parameter_texts names,
                  phrases arguments, phrases expanded)
{
    tokens out = {0};
    each_token (at, body) {
        const char *before = at > body.first ? at[-1].text : "";
        bool pastes = equal(before, "##"), quotes = equal(before, "#");
        const struct parameter_text *parameter =
            is_listed(" . -> :: ", before, strlen(before)) ? NULL : parameter_named(names, at);
        if (is_among(at, " # ## ... "))
            continue;
        struct token own = *at;
        own.is_expanded |= definition->kind == MACRO;
        own.is_final = is(at, definition->name);
        struct phrase value = {&own, &own + 1};
        if (parameter)
            value = argument_for(names, parameter,
                                 pastes || quotes || is(at + 1, "##") ? arguments : expanded);
        if (quotes && parameter && !is_empty(value)) {
            own = *value.first;
            own.text = format("\"%s\"", spell(value));
            value = (struct phrase){&own, &own + 1};
        }
        struct token *last = out.count ? &out.items[out.count - 1] : NULL;
        if (pastes && last && is(last, ","))
            out.count -= is_empty(value);
        else if (pastes && last && !is_empty(value))
            last->text = format("%s%s", last->text, value.first++->text);
        bool needs_parentheses = definition->kind == FUNCTION && parameter && !parameter->is_pack &&
                                 until(value.first, value.end, " ? ").end < value.end;
        if (needs_parentheses)
            push(&out, {.text = "("});
        each_token (token, value)
            push(&out, *token);
        if (needs_parentheses)
            push(&out, {.text = ")"});
    }
    return out;
}
