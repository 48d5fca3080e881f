#include "migrate/migration.h"

#include "migrate/patch.h"
#include "migrate/width.h"
#include "migrate/words.h"

#include <stdlib.h>

struct writer {
    const struct host *host;
    struct labeling *labeling;
    struct rewrite *file;
    LIST(struct range *) authors; /* of the file's edits; null for one with no annotation */
};

/* C89 has no other kind. */
static struct comment comment_for(const struct host *host, strings words)
{
    const struct code *code = host->context.code;
    bool is_block = host->site->function->body->unit->language == LANGUAGE_C &&
                    !strstr(text_of(code->text), "//") && !strstr(join(words, " "), "*/");
    return (struct comment){words, is_block, line_limit(code)};
}

static void add_edit(struct writer *writer, struct edit edit, struct range *author)
{
    push(&writer->file->edits, edit);
    push(&writer->authors, author);
}

static void replace(struct writer *writer, struct phrase statement, struct text text,
                    struct range *author)
{
    buffer all = writer->file->code->text;
    const struct conditional *branch = switch_around(writer->host, statement);
    const struct token *first = writer->file->code->tokens.items;
    if (branch && statement.first == first + branch->first)
        add_edit(writer, replacement(all, branch->opening, (struct text){0}), NULL);
    add_edit(writer,
             replacement(all, (struct extent){statement.first->start, statement.end[-1].end}, text),
             author);
    if (branch && statement.end == first + branch->end)
        add_edit(writer, replacement(all, branch->closing, (struct text){0}), NULL);
}

static void drop(struct writer *writer, struct phrase statement)
{
    replace(writer, statement, (struct text){0}, NULL);
}

static bool is_still_used(const struct host *host, struct phrase code, const char *name)
{
    for (const struct token *at = next_kept(host, code.first); at < code.end;
         at = next_kept(host, at + 1))
        if (may_stand_for(host->context.library, at, name))
            return true;
    return false;
}

/* The end of the block that a token is in. */
static const struct token *scope_end(const struct host *host, const struct token *at)
{
    while (at < host->body.end && !is(at, "}"))
        at = after_group(at, host->body.end);
    return at;
}

/* A compiler would warn of a parameter or a local variable that only the range used. */
static bool would_be_unused(const struct host *host, const struct range *range, const char *name)
{
    struct phrase declaration = declaration_of(code_before(host, range), name);
    if (!declaration.first)
        return is_parameter(host, name) &&
               !is_still_used(host, (struct phrase){host->body.first, host->body.end}, name);
    each (variable, range->opening.name.variables)
        if (variable->first == declaration.first && !range->opening.name.values.count)
            return false; /* it goes too */
    return !is_among(declaration.first, " using typedef ") &&
           !is_still_used(host, (struct phrase){declaration.end, scope_end(host, declaration.end)},
                          name);
}

static const char *casts_to_void(const struct host *host, const struct range *range)
{
    strings casts = {0};
    each_token (at, range->statement)
        if (is_identifier(at) && !is_among(at - 1, " . -> :: ") && !is_among(at + 1, " :: < ") &&
            !contains(range->opening.declared, at->text) &&
            would_be_unused(host, range, at->text) &&
            !contains(casts, format("(void)%s;", at->text)))
            push(&casts, format("(void)%s;", at->text));
    return casts.count ? join(casts, " ") : NULL;
}

static void remove_if_unused(struct writer *writer, struct phrase declaration, struct map *done)
{
    const struct token *name = until(declaration.first, declaration.end, " = ( { [ ").end - 1;
    if (!is_still_used(writer->host, (struct phrase){declaration.end, writer->host->body.end},
                       name->text) &&
        !has_work(&writer->host->context, declaration) && map_add(done, format("%u", name->start)))
        drop(writer, declaration);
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

static void write_annotation(struct writer *writer, struct range *range, strings words)
{
    const struct host *host = writer->host;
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
    add_edit(writer, comment_above(code->text, head->start, comment_for(host, words)), range);
    replace(writer, range->statement, (struct text){.code = casts_to_void(host, range)}, NULL);
    if (range->pop.first)
        drop(writer, range->pop);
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

static void write_phase(struct writer *writer, struct range *range, strings words)
{
    const struct host *host = writer->host;
    replace(writer, range->statement,
            (struct text){casts_to_void(host, range), comment_for(host, words)}, range);
    if (range->pop.first && needs_end(host, range))
        replace(writer, range->pop,
                (struct text){.comment = comment_for(host, STRINGS("phase end"))}, NULL);
    else if (range->pop.first)
        drop(writer, range->pop);
}

static void write_host(struct writer *writer)
{
    const struct host *host = writer->host;
    struct range *whole = place_ranges(host);
    if (!host->site)
        return;
    struct outer outer = {.label = host->site->label, .settings = host->site->settings};
    struct map removed = {0};
    if (whole)
        write_annotation(writer, whole, annotation_words(writer->labeling, host, whole, &outer));
    each (range, host->ranges) {
        if (!is_migrated(range))
            continue;
        if (range != whole)
            write_phase(writer, range, phase_words(writer->labeling, host, range, outer));
        each (pop, range->early_pops)
            drop(writer, *pop);
        remove_declarations(writer, range, &removed);
    }
}

/* Finds the lines of the new text that each annotation is on, by a mark at either end. */
static void locate_comments(struct writer *writer)
{
    edits marked = {0};
    each (edit, writer->file->edits) {
        const char *word = strstr(edit->text, "nvgen:");
        const char *end = edit->text + strlen(edit->text);
        while (word && strchr(" \t\r\n", end[-1]))
            end--;
        struct edit one = *edit;
        size_t index = (size_t)(edit - writer->file->edits.items);
        if (writer->authors.items[index])
            one.text = format("%.*s\1%zu%.*s\2%zu %s", (int)(word - edit->text), edit->text, index,
                              (int)(end - word), word, index, end);
        push(&marked, one);
    }
    unsigned line = 1;
    for (const char *at = text_of(apply_edits(writer->file->code->text, marked)); *at; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        size_t index = *at == '\1' || *at == '\2' ? strtoul(at + 1, NULL, 10) : SIZE_MAX;
        struct range *author = index < writer->authors.count ? writer->authors.items[index] : NULL;
        if (author)
            *(*at == '\1' ? &author->line : &author->last_line) = line;
    }
}

rewrites migrate_ranges(const struct plan *plan, hosts list, bool keeps_labels)
{
    rewrites all = {0};
    struct labeling labeling = {.keeps_labels = keeps_labels};
    each (site, plan->sites)
        *map_slot(&labeling.owners, site->label) = (void *)site->function->qualified_name;
    for (size_t i = 0; i < list.count;) {
        struct rewrite file = {.code = list.items[i].context.code};
        struct writer writer = {.labeling = &labeling, .file = &file};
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
