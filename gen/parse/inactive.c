/* A library may define a function that its header declares only under some #if. No parse describes
 * it, but its name is among the tokens of a skipped range. So each such name that is a symbol of
 * the library, or a macro for one, becomes a function with that reason. */
#include "parse/inactive.h"

static void add_function(struct parser *parser, struct file *file, const char *name,
                         unsigned offset)
{
    struct function *function = NEW(struct function);
    *function = (struct function){
        .name = name,
        .qualified_name = name,
        .source = &file->source,
        .place = place_at(parser, clang_getLocationForOffset(parser->clang, file->handle, offset)),
        .obstacle = because(REASON_INACTIVE),
        .c_linkage = true,
        .is_public = true};
    push(&function->symbols, {name, ROLE_PLAIN, false});
    push(&parser->unit->functions, function);
}

/* Macros that stand for a symbol of the library, as mpz_out_str does for __gmpz_out_str. */
static struct map find_aliases(const struct parser *parser)
{
    struct map aliases = {0};
    cursors children = children_of(clang_getTranslationUnitCursor(parser->clang));
    each (child, children) {
        if (child->kind != CXCursor_MacroDefinition)
            continue;
        CXToken *tokens;
        unsigned count;
        clang_tokenize(parser->clang, clang_getCursorExtent(*child), &tokens, &count);
        char *symbol =
            count == 2 ? copy(take(clang_getTokenSpelling(parser->clang, tokens[1]))) : NULL;
        if (symbol && map_get(parser->request->defined, symbol))
            *map_slot(&aliases, name_of(*child)) = symbol;
        clang_disposeTokens(parser->clang, tokens, count);
    }
    return aliases;
}

static void scan(struct parser *parser, struct file *file, struct extent extent,
                 const struct map *aliases, struct map *known)
{
    lexemes all = read_lexemes(parser->clang, file->handle, extent);
    each (lexeme, all) {
        if (lexeme->kind != CXToken_Identifier)
            continue;
        const char *name = text_between(file, lexeme->start, lexeme->end);
        if (!map_get(parser->request->defined, name) && map_get(aliases, name))
            name = map_get(aliases, name);
        if (map_get(parser->request->defined, name) && map_add(known, name))
            add_function(parser, file, name, lexeme->start);
    }
}

void find_inactive_functions(struct parser *parser)
{
    struct map known = {0}, aliases = find_aliases(parser);
    each (function, parser->unit->functions) {
        map_add(&known, (*function)->name);
        each (symbol, (*function)->symbols)
            map_add(&known, symbol->name);
    }
    each (file, parser->file_list)
        if ((*file)->source.counts)
            each (extent, (*file)->source.skipped)
                scan(parser, *file, *extent, &aliases, &known);
}
