#include "parse/blocks.h"

static bool is_word_at(const char *at, const char *word)
{
    return starts_with(at, word) && !is_name_byte(at[strlen(word)]);
}

/* Local labels and some pragmas must be the first thing in their block. A pragma may hide behind an
 * #if or a macro, so whatever is not the first statement may be one. */
static bool takes_nothing_before(struct parser *parser, const struct file *file, CXCursor compound,
                                 unsigned start)
{
    const char *text = text_of(file->source.text), *at = skip_comments(text + start);
    if (*at == '#') {
        at += 1 + strspn(at + 1, " \t");
        return !starts_with(at, "el") && !starts_with(at, "endif");
    }
    cursors statements = children_of(compound);
    return is_word_at(at, "__label__") ||
           (statements.count &&
            extent_in(parser, file, statements.items[0]).start > (size_t)(at - text));
}

bool read_block(struct parser *parser, const struct file *file, CXCursor compound,
                struct block *block)
{
    struct extent extent = extent_in(parser, file, compound);
    const char *text = text_of(file->source.text);
    if (!extent.end || text[extent.start] != '{')
        return false;
    bool wraps = text[extent.end - 1] == '}' &&
                 takes_nothing_before(parser, file, compound, extent.start + 1);
    *block = wraps ? (struct block){extent.start, extent.end} : (struct block){extent.start + 1, 0};
    return true;
}

/* The guard covers the handlers too, except where they must stay the function's own. */
bool read_try_block(struct parser *parser, const struct file *file, CXCursor definition,
                    CXCursor statement, struct block *block)
{
    enum CXCursorKind kind = function_kind(definition);
    struct extent extent = extent_in(parser, file, statement);
    const char *text = text_of(file->source.text);
    if (kind == CXCursor_Constructor || kind == CXCursor_Destructor || !extent.end ||
        !is_word_at(text + extent.start, "try") || text[extent.end - 1] != '}')
        return read_block(parser, file, children_of(statement).items[0], block);
    *block = (struct block){extent.start, extent.end};
    return true;
}
