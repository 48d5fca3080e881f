#include "migrate/library.h"

#include "base/files.h"
#include "driver/flags.h"

#include <stdlib.h>

const struct code *code_of(struct library *library, const char *path)
{
    const char *real = real_path(path) ? real_path(path) : path;
    const struct code *code = map_get(&library->by_path, real);
    if (code)
        return code;
    code = load_parser()->lex(path, real);
    if (!code)
        fatal("cannot read '%s': %s", path, why_unread());
    struct code *own = *map_slot(&library->by_path, real) = NEW(struct code);
    *own = *code;
    own->path = path;
    each (macro, code->macros) {
        void **slot = map_slot(&library->macros, macro->items[0].text);
        push((definitions *)(*slot = *slot ? *slot : NEW(definitions)), *macro);
        for (size_t i = 1; i < macro->count; i++)
            if (contains(library->openers, macro->items[i].text))
                map_add(&library->used_openers, macro->items[i].text);
    }
    return push(&library->files, own);
}

static bool names_a_tool(const char *path)
{
    buffer text;
    return read_file(path, &text) &&
           (strcasestr(text_of(text), "nvtx") || strstr(text_of(text), "Kokkos"));
}

/* Equal offsets keep the order of the parses, which is that of their addresses in one list. */
static int by_offset(const void *a, const void *b)
{
    struct statement *const *first = *(struct statement *const *const *)a;
    struct statement *const *second = *(struct statement *const *const *)b;
    unsigned one = (*first)->extent.start, other = (*second)->extent.start;
    return one != other ? (one > other) - (one < other) : (first > second) - (first < second);
}

static void sort_statements(struct library *library, const struct unit *unit)
{
    LIST(struct statement *const *) order = {0};
    each (statement, unit->statements)
        push(&order, statement);
    if (order.count)
        qsort((void *)order.items, order.count, sizeof *order.items, by_offset);
    each (at, order) {
        void **slot = map_slot(&library->statements, (**at)->real_path);
        push((statements *)(*slot = *slot ? *slot : NEW(statements)), **at);
    }
}

struct library *read_library(const struct unit *unit, strings paths, strings openers)
{
    struct library *library = NEW(struct library);
    bool may_have_any = openers.count || unit->statements.count;
    each (path, paths)
        may_have_any = may_have_any || names_a_tool(*path);
    if (!may_have_any)
        return NULL;
    library->openers = openers;
    each (path, paths)
        code_of(library, *path);
    each (at, unit->sources) {
        const struct source *source = *at;
        *map_slot(&library->sources, source->real_path) = *at;
        if (!is_tool_header(source->path) && (!source->is_system || names_a_tool(source->path)))
            code_of(library, source->path);
    }
    library->pairings =
        load_parser()->pair_openers(library->files.items, library->files.count, openers);
    sort_statements(library, unit);
    return library;
}

statements statements_in(const struct context *context, struct extent extent)
{
    const statements *all = map_get(&context->library->statements, context->code->real_path);
    size_t first = 0;
    for (size_t count = all ? all->count : 0, half; count; count = half) {
        half = count / 2;
        if (all->items[first + half]->extent.start < extent.start)
            first += count - half;
    }
    size_t end = first;
    while (all && end < all->count && all->items[end]->extent.start < extent.end)
        end++;
    return (statements){all ? all->items + first : NULL, end - first, end - first};
}

bool is_parsed(const struct library *library, const struct code *code, unsigned offset)
{
    const struct source *source = map_get(&library->sources, code->real_path);
    return source && !is_skipped(source, offset);
}

bool is_idle(const struct context *context, struct phrase code)
{
    if (is_empty(code))
        return true;
    statements list = statements_in(context, (struct extent){code.first->start, code.end[-1].end});
    each (statement, list)
        if ((*statement)->is_busy)
            return false;
    return true;
}

bool has_work(const struct context *context, struct phrase code)
{
    statements list = statements_in(context, (struct extent){code.first->start, code.end[-1].end});
    each (statement, list)
        if ((*statement)->work || (*statement)->effects)
            return true;
    return false;
}

bool is_macro(const struct library *library, const struct token *token)
{
    return is_identifier(token) && map_get(&library->macros, token->text);
}

/* A pragma that only turns a warning on or off changes no program. */
static bool is_about_warnings(const struct token *at, const struct token *end)
{
    return is(at, "_Pragma") && at + 2 < end && strstr(at[2].text, " diagnostic ");
}

static void add_expansion(struct library *library, const char *name, struct map *words)
{
    const definitions *list =
        contains(library->openers, name) ? NULL : map_get(&library->macros, name);
    for (size_t i = 0; list && i < list->count; i++) {
        struct phrase body = phrase_of(list->items[i]), head = {body.first, body.first + 1};
        if (head.end < body.end && is(head.end, "(") && !head.end->is_spaced)
            head.end = after_group(head.end, body.end);
        body.first = head.end;
        each_token (at, body)
            if (!find_token(head, at->text) && !is_about_warnings(at, body.end) &&
                map_add(words, at->text))
                add_expansion(library, at->text, words);
    }
}

bool may_stand_for(struct library *library, const struct token *token, const char *word)
{
    if (is(token, word) || !is_macro(library, token))
        return is(token, word);
    void **slot = map_slot(&library->expansions, token->text);
    if (!*slot)
        add_expansion(library, token->text, *slot = NEW(struct map));
    return map_get(*slot, word);
}
