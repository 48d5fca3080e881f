#include "migrate/migration.h"

#include "migrate/patch.h"
#include "plan/words.h"

#include <ctype.h>
#include <stdlib.h>

struct writer {
    const struct host *host;
    struct map *owners; /* from each label to the function that has it */
    struct rewrite *file;
    LIST(struct range *) authors; /* of the file's edits; null for one with no annotation */
};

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

/* Less a leading "add", "Field::add()" or the like, where the function is called add. */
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

/* The old one stays as far as it can, since scripts match on it. */
static const char *function_label(struct writer *writer, const struct range *range)
{
    const struct site *site = writer->host->site;
    const char *library = writer->host->plan->name, *stem = stem_of(&range->opening.name);
    const char *rest = beyond(stem, library), *label = format("%s::%s", library, rest);
    if (!*rest || strcasecmp(rest, library) == 0 || range->opening.name.is_function ||
        (rest == stem &&
         (ends_with(site->label, format("::%s", rest)) || equal(rest, site->function->name))))
        return site->label;
    void **owner = map_slot(writer->owners, label);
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

static bool is_parameter(const struct host *host, const char *name)
{
    each (parameter, host->site->function->signature.parameters)
        if (equal(parameter->name, name))
            return true;
    return false;
}

static const char *shown_words(const struct host *host, struct range *range)
{
    strings fields = {0}, names = {0}, shown = {0};
    each (value, range->opening.name.values) {
        const char *name = field_name(value), *code = value_on_entry(host, range, value->code);
        code = value->cast ? format("(%s)(%s)", value->cast, code) : code;
        while (contains(names, name))
            name = format("%s_", name);
        push(&names, name);
        push(&fields,
             equal(name, code) && is_parameter(host, name) ? name : format("%s(%s)", name, code));
        push(&shown, format("%s={%s}", name, spell(value->code)));
    }
    if (!fields.count)
        return "";
    range->label = format("%s(%s)", range->label, join(shown, ", "));
    return format(" show=%s", join(fields, ","));
}

/* Those that it would not inherit, which become the `outer` ones. */
static const char *setting_words(const struct range *range, const char *library,
                                 struct settings *outer)
{
    const struct settings *own = &range->opening.settings;
    enum level level = own->level ? own->level : LEVEL_API;
    buffer words = {0};
    if (level != (outer->level ? outer->level : LEVEL_API))
        appendf(&words, " level=%s", level_names[level]);
    if (own->color && own->color != outer->color)
        appendf(&words, " color=#%06X", own->color & 0xFFFFFF);
    if (own->domain && !equal(own->domain, outer->domain ? outer->domain : library))
        appendf(&words, " domain=%s", quoted(own->domain));
    override_settings(outer, own);
    outer->level = level;
    return text_of(words);
}

/* C89 has no other kind. */
static const char *comment_for(const struct host *host, const char *words)
{
    bool is_block = host->site->function->body->unit->language == LANGUAGE_C &&
                    !strstr(text_of(host->context.code->text), "//") && !strstr(words, "*/");
    return format(is_block ? "/* nvgen: %s */" : "// nvgen: %s", words);
}

static void add_edit(struct writer *writer, struct edit edit, struct range *author)
{
    push(&writer->file->edits, edit);
    push(&writer->authors, author);
}

static void replace(struct writer *writer, struct phrase statement, const char *text,
                    struct range *author)
{
    buffer all = writer->file->code->text;
    const struct conditional *branch = switch_around(writer->host, statement);
    const struct token *first = writer->file->code->tokens.items;
    if (branch && statement.first == first + branch->first)
        add_edit(writer, replacement(all, branch->opening, NULL), NULL);
    add_edit(writer,
             replacement(all, (struct extent){statement.first->start, statement.end[-1].end}, text),
             author);
    if (branch && statement.end == first + branch->end)
        add_edit(writer, replacement(all, branch->closing, NULL), NULL);
}

static bool is_still_used(const struct host *host, const struct token *from, const char *name)
{
    for (const struct token *at = next_kept(host, from); at < host->body.end;
         at = next_kept(host, at + 1))
        if (may_stand_for(host->context.library, at, name))
            return true;
    return false;
}

/* A compiler would warn of a parameter that only the name used. */
static const char *unused_parameters(const struct host *host, const struct range *range)
{
    strings casts = {0};
    each (parameter, host->site->function->signature.parameters)
        if (*parameter->name && find_token(range->statement, parameter->name) &&
            !is_still_used(host, host->body.first, parameter->name))
            push(&casts, format("(void)%s;", parameter->name));
    return casts.count ? join(casts, " ") : NULL;
}

static void remove_if_unused(struct writer *writer, struct phrase declaration, struct map *done)
{
    const struct token *name = until(declaration.first, declaration.end, " = ( { [ ").end - 1;
    if (!is_still_used(writer->host, declaration.end, name->text) &&
        !has_work(&writer->host->context, declaration) && map_add(done, format("%u", name->start)))
        replace(writer, declaration, NULL, NULL);
}

/* The strings and aliases that were there for a name alone. */
static void remove_declarations(struct writer *writer, const struct range *range, struct map *done)
{
    struct phrase before = {writer->host->body.first, range->statement.first};
    if (!range->opening.name.values.count)
        each (declaration, range->opening.name.variables)
            remove_if_unused(writer, *declaration, done);
    each_token (at, range->statement) {
        struct phrase declaration = declaration_of(before, at->text);
        if (declaration.first && is(declaration.first, "using"))
            remove_if_unused(writer, declaration, done);
    }
}

static const char *write_annotation(struct writer *writer, struct range *range,
                                    struct settings *settings)
{
    const struct host *host = writer->host;
    const char *library = host->plan->name, *label = range->label = function_label(writer, range);
    buffer words = {0};
    append(&words, range->opening.effects & HOLDS_UNIQUE ? "unique" : "scoped");
    if (!equal(label, host->site->label))
        appendf(&words, " label=%s", quoted(label + strlen(library) + strlen("::")));
    append(&words, setting_words(range, library, settings));
    append(&words, shown_words(host, range));

    /* clang's start is after attributes, and macros that are empty. */
    const struct code *code = host->context.code;
    const struct token *head =
        tokens_in(code, (struct extent){host->site->function->body->head, 0}).first;
    while (head > code->tokens.items && !is_among(head - 1, " ; { } : ") &&
           (head[-1].line == head->line || (is(head - 1, "]") && head[-1].line + 1 == head->line)))
        head--;
    while (head > code->tokens.items && is(head - 1, ">")) /* a class template's parameters */
        for (head--; head > code->tokens.items && !is(head, "template");)
            head--;
    add_edit(writer, comment_above(code->text, head->start, comment_for(host, text_of(words))),
             range);
    replace(writer, range->statement, unused_parameters(host, range), NULL);
    if (range->pop.first)
        replace(writer, range->pop, NULL, NULL);
    return label;
}

/* The block's end, or its next phase, does as well. */
static bool needs_end(const struct host *host, const struct range *range)
{
    const struct token *next = next_kept(host, range->pop.end);
    each (other, host->ranges)
        if (is_migrated(other) && other->statement.first >= range->pop.end &&
            other->statement.first < next)
            return other->statement.first->branch != range->pop.first->branch &&
                   !switch_around(host, other->statement);
    return next != range->block.end - 1 || has_ranged_destructor(host, range->block) ||
           object_around(host, range);
}

static void write_phase(struct writer *writer, struct range *range, const struct range *whole,
                        const char *label, struct settings settings)
{
    const struct host *host = writer->host;
    const struct name *name = &range->opening.name;
    const char *rest = name->values.count ? strrchr(name->text, '}') + 1 : name->text;
    rest = beyond(rest + strspn(rest, ": "), whole ? whole->opening.name.start : "");
    rest = beyond(beyond(rest, label), host->site->label);
    rest = beyond_function(rest, host->site->function->name);
    rest = *rest && !name->is_function ? rest : "body";
    range->label = format("%s::%s", label, rest);
    const char *words =
        format("phase %s%s", quoted(rest), setting_words(range, host->plan->name, &settings));
    replace(writer, range->statement, comment_for(host, words), range);
    if (range->pop.first)
        replace(writer, range->pop, needs_end(host, range) ? comment_for(host, "phase end") : NULL,
                NULL);
}

static void write_host(struct writer *writer)
{
    const struct host *host = writer->host;
    struct range *whole = place_ranges(host);
    if (!host->site)
        return;
    struct settings settings = host->site->settings;
    struct map removed = {0};
    const char *label = whole ? write_annotation(writer, whole, &settings) : host->site->label;
    each (range, host->ranges) {
        if (!is_migrated(range))
            continue;
        if (range != whole)
            write_phase(writer, range, whole, label, settings);
        each (pop, range->early_pops)
            replace(writer, *pop, NULL, NULL);
        remove_declarations(writer, range, &removed);
    }
}

/* On which line of the new text each annotation is. */
static void locate_comments(struct writer *writer)
{
    edits marked = {0};
    each (edit, writer->file->edits) {
        const char *word = strstr(edit->text, "nvgen:");
        struct edit one = *edit;
        size_t index = (size_t)(edit - writer->file->edits.items);
        if (writer->authors.items[index])
            one.text = format("%.*s\1%zu%s", (int)(word - edit->text), edit->text, index, word);
        push(&marked, one);
    }
    unsigned line = 1;
    for (const char *at = text_of(apply_edits(writer->file->code->text, marked)); *at; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        size_t index = *at == '\1' ? strtoul(at + 1, NULL, 10) : SIZE_MAX;
        if (index < writer->authors.count && writer->authors.items[index])
            writer->authors.items[index]->line = line;
    }
}

rewrites migrate_ranges(const struct plan *plan, hosts list)
{
    rewrites all = {0};
    struct map owners = {0};
    each (site, plan->sites)
        *map_slot(&owners, site->label) = (void *)site->function->qualified_name;
    for (size_t i = 0; i < list.count;) {
        struct rewrite file = {.code = list.items[i].context.code};
        struct writer writer = {.owners = &owners, .file = &file};
        for (; i < list.count && list.items[i].context.code == file.code; i++) {
            writer.host = &list.items[i];
            write_host(&writer);
        }
        locate_comments(&writer);
        if (file.edits.count)
            push(&all, file);
    }
    return all;
}
