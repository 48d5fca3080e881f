/* A parse sees one side of each #if, and a range macro is often empty on that side, or feeds
 * another profiler on the other. So the files are parsed again in memory, with directives rewritten
 * to `#if 1` and `#if 0`, until clang has compiled every branch that matters. Each rewritten
 * directive keeps its length, so a statement has the same offset in every variant.
 *
 * A branch matters if it could turn a range on: it names NVTX, or defines a macro that leads there.
 * It also matters if it could change what a range does: it lies in a function or class that the
 * range runs, or has another definition of a name that the range uses. Each round forces all such
 * branches that fit together and keeps the earlier choices, since one switch usually covers several
 * #ifs. If a branch of the second kind is still unread after the last round, no range is proved.
 *
 * A macro of --range that other macros use is replaced by a call in a second series of parses. That
 * shows what those others do apart from it. */
#include "parse/variants.h"

#include "parse/directives.h"
#include "parse/invoke.h"
#include "parse/known.h"
#include "parse/lex.h"
#include "parse/pairs.h"
#include "parse/statements.h"

enum { MOST_ROUNDS = 10, FEW_TOKENS = 40 };

struct branch_state {
    const struct code *code;
    const struct conditional *branch;
    bool is_seen, is_wanted, is_needed, is_forced, is_taken; /* the last is in the latest parse */
};

struct explorer {
    const struct parser *base;
    CXIndex index;
    LIST(const struct code *) files;
    struct map states, known_files;
    struct map leads;  /* the macros, functions and classes that open or close ranges */
    struct map needed; /* the names that ranges use, and the same with ":" and their file */
    strings stand_ins;
};

static struct branch_state *state_of(struct explorer *explorer, const struct code *code,
                                     const struct conditional *branch)
{
    void **slot = map_slot_by_numbers(&explorer->states, "%p", (const void *)branch);
    if (!*slot)
        *(struct branch_state *)(*slot = NEW(struct branch_state)) =
            (struct branch_state){.code = code, .branch = branch};
    return *slot;
}

static const struct conditional *first_of_group(const struct conditional *branch)
{
    return branch->previous ? first_of_group(branch->previous) : branch;
}

static const struct code *code_for(const struct file *file)
{
    return is_followed(file) ? lex_file(file->source.path, file->source.real_path) : NULL;
}

static bool is_nvtx_name(const char *name)
{
    return equal(name, "nvtx3") || primitive_named("", name);
}

static bool is_lead(const struct explorer *explorer, const char *name)
{
    return is_nvtx_name(name) || primitive_named("Kokkos", name) || map_get(&explorer->leads, name);
}

/* A macro that names a lead is one, and a needed macro needs all that it names. */
static void follow_macros(struct explorer *explorer)
{
    for (bool grew = true; grew;) {
        grew = false;
        each (code, explorer->files)
            each (macro, (*code)->macros) {
                const char *name = macro->items[0].text;
                bool is_needed =
                    map_get(&explorer->needed, name) && !contains(explorer->stand_ins, name);
                for (size_t i = 1; i < macro->count; i++) {
                    if (is_lead(explorer, macro->items[i].text))
                        grew |= map_add(&explorer->leads, name);
                    if (is_needed)
                        grew |= map_add(&explorer->needed, macro->items[i].text);
                }
            }
    }
}

static void need(struct explorer *explorer, const struct code *code,
                 const struct conditional *branch)
{
    state_of(explorer, code, branch)->is_needed = true;
}

/* Another branch of the #if that includes a needed file may include its replacement. */
static void need_other_includes(struct explorer *explorer, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (!map_add(&explorer->needed, format("#%s", path)))
        return;
    each (code, explorer->files)
        each (branch, (*code)->branches) {
            if (!(*branch)->includes || !mentions((*branch)->includes, name))
                continue;
            each (other, (*code)->branches)
                if (first_of_group(*other) == first_of_group(*branch))
                    need(explorer, *code, *other);
        }
}

static void note_dependency(struct explorer *explorer, const struct dependency *dependency)
{
    const struct code *code = code_for(dependency->file);
    struct extent extent = dependency->extent;
    if (!code)
        return;
    if (dependency->name) {
        map_add(&explorer->needed, format("%s:%s", dependency->name, code->real_path));
        need_other_includes(explorer, code->real_path);
    }
    if (dependency->is_opener)
        map_add(&explorer->leads, dependency->name);
    for (size_t i = token_index(code, extent.start); i < token_index(code, extent.end); i++)
        map_add(&explorer->needed, code->tokens.items[i].text);
    each (branch, code->branches)
        if (extent.start < (*branch)->opening.start && (*branch)->opening.start < extent.end)
            need(explorer, code, *branch);
}

static void weigh_branches(struct explorer *explorer, const struct code *code)
{
    each (macro, code->macros) {
        const struct token *name = macro->items;
        bool is_needed =
            map_get(&explorer->needed, name->text) && !contains(explorer->stand_ins, name->text);
        if (is_needed)
            need_other_includes(explorer, code->real_path);
        if (is_needed && name->branch)
            need(explorer, code, name->branch);
        if (name->branch && map_get(&explorer->leads, name->text) &&
            !contains(explorer->stand_ins, name->text))
            state_of(explorer, code, name->branch)->is_wanted = true;
    }
    each (branch, code->branches) {
        struct branch_state *state = state_of(explorer, code, *branch);
        bool is_short = (*branch)->end - (*branch)->first <= FEW_TOKENS;
        for (size_t i = (*branch)->first; !state->is_seen && i < (*branch)->end; i++) {
            const struct token *token = &code->tokens.items[i];
            if (token->branch != *branch || !is_name_byte(*token->text))
                continue;
            state->is_wanted |=
                is_short ? is_lead(explorer, token->text) : is_nvtx_name(token->text);
            state->is_needed |=
                map_get(&explorer->needed, token->text) &&
                map_get(&explorer->needed, format("%s:%s", token->text, code->real_path));
        }
    }
}

/* No build of this language takes it. */
static bool is_dead(struct explorer *explorer, const struct code *code,
                    const struct conditional *branch)
{
    const char *first = branch ? first_of_group(branch)->directive : "";
    bool is_fixed = mentions(first, "__cplusplus") && !strpbrk(first, "0123456789&|");
    return branch && !state_of(explorer, code, branch)->is_seen &&
           (is_fixed || equal(branch->directive, "if 0") ||
            (branch->previous && equal(first, "if 1")) || is_dead(explorer, code, branch->parent));
}

static bool is_pending(struct explorer *explorer, const struct branch_state *state)
{
    return !state->is_seen && (state->is_wanted || state->is_needed) &&
           !is_dead(explorer, state->code, state->branch);
}

static void learn(struct explorer *explorer, struct parser *parser, const char *condition)
{
    each (file, parser->file_list) {
        (*file)->mentions_nvtx = (*file)->text && strcasestr((*file)->text, "nvtx");
        const struct code *code = code_for(*file);
        if (code && map_add(&explorer->known_files, code->real_path))
            push(&explorer->files, code);
        for (size_t i = 0; code && i < code->branches.count; i++) {
            struct branch_state *state = state_of(explorer, code, code->branches.items[i]);
            state->is_taken = !is_skipped(&(*file)->source, state->branch->opening.end);
            state->is_seen |= state->is_taken;
        }
    }
    struct map pairings =
        pair_openers(explorer->files.items, explorer->files.count, parser->request->openers);
    dependencies list = read_statements(parser, explorer->base->unit, condition, &pairings);
    each (dependency, list)
        note_dependency(explorer, dependency);
    follow_macros(explorer);
    each (code, explorer->files)
        weigh_branches(explorer, *code);
}

static bool fits(struct map *chosen, const struct conditional *branch)
{
    const void *other = *map_slot_by_numbers(chosen, "%p", (const void *)first_of_group(branch));
    return (!other || other == branch) && (!branch->parent || fits(chosen, branch->parent));
}

/* `chosen` has this round's branch of each #if. False if the branch does not fit with those. */
static bool force(struct explorer *explorer, struct map *chosen, const struct code *code,
                  const struct conditional *branch)
{
    if (!fits(chosen, branch))
        return false;
    for (const struct conditional *at = branch; at; at = at->parent) {
        *map_slot_by_numbers(chosen, "%p", (const void *)first_of_group(at)) = (void *)at;
        /* One that is taken anyway may be an include guard, which must stay as it is. */
        if (state_of(explorer, code, at)->is_taken && !at->previous)
            continue;
        each (other, code->branches)
            if (first_of_group(*other) == first_of_group(at))
                state_of(explorer, code, *other)->is_forced = *other == at;
    }
    return true;
}

/* Returns the directive of one that it forced, or null if none is left. */
static const char *choose_branches(struct explorer *explorer)
{
    struct map chosen = {0}, directives = {0};
    const char *condition = NULL;
    each (code, explorer->files)
        each (branch, (*code)->branches)
            if (is_pending(explorer, state_of(explorer, *code, *branch)) &&
                force(explorer, &chosen, *code, *branch)) {
                map_add(&directives, (*branch)->directive);
                if (!condition)
                    condition = format("%s at %s", (*branch)->directive, (*code)->path);
            }
    /* The same switch may also guard the #include or the helper that the range needs. */
    each (code, explorer->files)
        each (branch, (*code)->branches)
            if (!(*branch)->previous && map_get(&directives, (*branch)->directive) &&
                !state_of(explorer, *code, *branch)->is_taken &&
                (!(*branch)->parent || state_of(explorer, *code, (*branch)->parent)->is_taken))
                force(explorer, &chosen, *code, *branch);
    return condition;
}

static void overwrite(buffer *text, struct extent extent, const char *directive)
{
    if (extent.end - extent.start < strlen(directive))
        return;
    memset(text->items + extent.start, ' ', extent.end - extent.start);
    memcpy(text->items + extent.start, directive, strlen(directive));
}

static void add_draft(struct explorer *explorer, const struct code *code, drafts *list)
{
    buffer text = {0};
    each (branch, code->branches) {
        if (!state_of(explorer, code, *branch)->is_forced)
            continue;
        if (!text.count)
            append_bytes(&text, code->text.items, code->text.count);
        if (!starts_with((*branch)->directive, "else"))
            overwrite(&text, (*branch)->opening, (*branch)->previous ? "#elif 1" : "#if 1");
        for (const struct conditional *at = (*branch)->previous; at; at = at->previous)
            overwrite(&text, at->opening, at->previous ? "#elif 0" : "#if 0");
    }
    each (macro, code->macros) {
        if (!contains(explorer->stand_ins, macro->items[0].text))
            continue;
        if (!text.count)
            append_bytes(&text, code->text.items, code->text.count);
        text.items[macro->items[0].start] = '$'; /* it then defines another name */
    }
    if (text.count)
        push(list, {code->real_path, text});
}

static void parse_variant(struct explorer *explorer, const char *condition)
{
    struct parse_request request = *explorer->base->request;
    buffer prelude = {0};
    append(&prelude, request.prelude ? request.prelude : "");
    each (name, explorer->stand_ins)
        appendf(&prelude,
                "\nvoid " STAND_IN "%s(int, ...);\n#define %s(...) " STAND_IN
                "%s(0, ##__VA_ARGS__);\n",
                *name, *name, *name);
    request.prelude = text_of(prelude);
    request.drafts = (drafts){0};
    each (code, explorer->files)
        add_draft(explorer, *code, &request.drafts);
    struct parser parser = {.request = &request, .unit = NEW(struct unit)};
    parser.unit->language = request.language;
    if (!invoke_clang(&parser, explorer->index))
        return;
    read_directives(&parser);
    learn(explorer, &parser, condition);
    clang_disposeTranslationUnit(parser.clang);
}

static void explore(struct explorer *explorer, size_t first)
{
    const char *condition;
    for (int round = 0; round < MOST_ROUNDS && (condition = choose_branches(explorer)); round++)
        parse_variant(explorer, condition);
    const char *work = NULL;
    each (code, explorer->files)
        each (branch, (*code)->branches) {
            const struct branch_state *state = state_of(explorer, *code, *branch);
            if (!work && state->is_needed && is_pending(explorer, state))
                work = format("depends on a #%s in %s that no parse could read",
                              (*branch)->directive, (*code)->path);
        }
    const struct unit *unit = explorer->base->unit;
    for (size_t i = first; i < unit->statements.count; i++)
        if (unit->statements.items[i]->effects && !unit->statements.items[i]->work)
            unit->statements.items[i]->work = work;
}

/* The macros of --range, with parameters, that another macro uses. */
static strings find_stand_ins(const struct explorer *explorer)
{
    struct map defined = {0}, used = {0};
    strings openers = explorer->base->request->openers, found = {0};
    each (code, explorer->files)
        each (macro, (*code)->macros) {
            if (macro->count > 1 && !macro->items[1].is_spaced)
                map_add(&defined, macro->items[0].text);
            for (size_t i = 1; i < macro->count; i++)
                if (!contains(openers, macro->items[0].text))
                    map_add(&used, macro->items[i].text);
        }
    each (opener, openers)
        if (map_get(&defined, *opener) && map_get(&used, *opener))
            push(&found, *opener);
    return found;
}

static bool may_have_ranges(const struct parser *parser)
{
    each (file, parser->file_list)
        if ((*file)->text && ((*file)->source.in_scope || !(*file)->source.is_system) &&
            (strcasestr((*file)->text, "nvtx") || strstr((*file)->text, "Kokkos")))
            return true;
    each (file, parser->file_list)
        if (is_tool_header((*file)->source.path))
            return true;
    return parser->request->openers.count;
}

void read_variants(struct parser *parser, CXIndex index)
{
    if (!may_have_ranges(parser))
        return;
    struct explorer explorer = {.base = parser, .index = index};
    each (opener, parser->request->openers)
        map_add(&explorer.leads, last_part(*opener));
    learn(&explorer, parser, NULL);
    explore(&explorer, 0);

    struct explorer second = {.base = parser,
                              .index = index,
                              .files = explorer.files,
                              .known_files = explorer.known_files,
                              .leads = explorer.leads,
                              .stand_ins = find_stand_ins(&explorer)};
    if (!second.stand_ins.count)
        return;
    size_t first = parser->unit->statements.count;
    each (statement, parser->unit->statements)
        (*statement)->is_superseded = true;
    parse_variant(&second, NULL);
    explore(&second, first);
}
