/* libclang attaches only documentation comments, and only to some declarations. So this file binds
 * each annotation itself, by its place among the file's tokens. A comment on lines of its own is
 * about the declaration below it, if no blank line, directive or other declaration lies between.
 * One that follows code is about the declaration that this code belongs to. The declarations come
 * from the syntax tree, so the tokens only have to show where one ends. */
#include "parse/comments.h"

#include "parse/comment_lines.h"

#include <stdlib.h>

enum token_kind {
    CODE,
    COMMENT,
    CONDITIONAL, /* part of an #if and the like, or of a #pragma: may stand among attributes */
    DIRECTIVE    /* part of any other directive */
};

struct token {
    unsigned offset, end;
    unsigned breaks; /* line ends since the token before */
    enum token_kind kind;
    char punctuation; /* or 0 */
    bool inactive;
};

struct reader {
    struct parser *parser;
    struct file *file;
    LIST(struct token) tokens;
};

static enum token_kind directive_kind(const char *after_hash)
{
    const char *name = after_hash + strspn(after_hash, " \t");
    return starts_with(name, "if") || starts_with(name, "el") || starts_with(name, "endif") ||
                   starts_with(name, "pragma")
               ? CONDITIONAL
               : DIRECTIVE;
}

static void read_tokens(struct reader *reader)
{
    const struct file *file = reader->file;
    lexemes all =
        read_lexemes(reader->parser->clang, file->handle, (struct extent){0, (unsigned)file->size});
    enum token_kind line_kind = CODE;
    each (lexeme, all) {
        struct token token = {
            .offset = lexeme->start, .end = lexeme->end, .breaks = lexeme->breaks};
        if (lexeme->kind == CXToken_Punctuation)
            token.punctuation = file->text[token.end - 1];
        if (token.breaks)
            line_kind = CODE;
        if (line_kind == CODE && token.punctuation == '#')
            line_kind = directive_kind(file->text + token.end);
        token.kind = lexeme->kind == CXToken_Comment ? COMMENT : line_kind;
        push(&reader->tokens, token);
    }
}

/* The first token at or after an offset; the list's zeroed end if there is none. */
static struct token *token_at(const struct reader *reader, unsigned offset)
{
    size_t low = 0, high = reader->tokens.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reader->tokens.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &reader->tokens.items[low];
}

static void mark_inactive(struct reader *reader)
{
    CXSourceRangeList *skipped =
        clang_getSkippedRanges(reader->parser->clang, reader->file->handle);
    for (unsigned i = 0; i < skipped->count; i++) {
        struct extent extent;
        file_at(reader->parser, clang_getRangeStart(skipped->ranges[i]), &extent.start);
        file_at(reader->parser, clang_getRangeEnd(skipped->ranges[i]), &extent.end);
        const struct token *end = token_at(reader, extent.end);
        for (struct token *token = token_at(reader, extent.start); token < end; token++)
            token->inactive = true;
    }
    clang_disposeSourceRangeList(skipped);
}

static bool ends_declaration(const struct token *token)
{
    return token->kind == CODE && token->punctuation && strchr(";{}", token->punctuation);
}

/* The first target whose name is at or after an offset; the list's zeroed end if there is none. */
static const struct target *target_at(const struct file *file, unsigned offset)
{
    size_t low = 0, high = file->targets.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->targets.items[middle].name < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &file->targets.items[low];
}

/* Whether nothing but the start of the target's declaration lies between. */
static bool leads_to(const struct token *from, const struct target *target)
{
    for (const struct token *token = from + 1; token->end; token++) {
        if (token->breaks > 1 && token->offset <= target->start)
            return false;
        if (token->offset >= target->name)
            return true;
        if (token->kind == DIRECTIVE || ends_declaration(token))
            return false;
    }
    return false;
}

static const struct target *target_below(const struct reader *reader, const struct token *comment)
{
    const struct target *target = target_at(reader->file, comment->end);
    if (!target->annotations || !leads_to(comment, target))
        return NULL;
    while (target->kind == TARGET_NAMESPACE && target[1].kind == TARGET_NAMESPACE &&
           leads_to(comment, target + 1))
        target++; /* namespace a::b */
    return target;
}

/* Whether a token is part of the target's head or, for a function, the last of its body. */
static bool belongs_to(const struct reader *reader, const struct token *code,
                       const struct target *target)
{
    int depth = 0;
    bool in_body = false;
    for (const struct token *token = token_at(reader, target->start); token < code; token++) {
        if (token->kind != CODE || token->inactive)
            continue;
        if (token->punctuation == ';' && !depth)
            return false;
        in_body |= token->punctuation == '{' && !depth;
        depth += (token->punctuation == '(' || token->punctuation == '{') -
                 (token->punctuation == ')' || token->punctuation == '}');
        if (in_body && !depth && !strchr(";,{", token[1].punctuation ? token[1].punctuation : ' '))
            return false;
    }
    return !in_body || !depth || (depth == 1 && code->punctuation == '}');
}

static bool on_one_line(const struct token *first, const struct token *last)
{
    while (first < last && !last->breaks)
        last--;
    return first >= last;
}

/* The last declaration that the code before the comment belongs to, or a class on its line. */
static const struct target *target_before(const struct reader *reader, const struct token *code)
{
    const struct target *first = reader->file->targets.items;
    const struct target *after = target_at(reader->file, code->end);
    if (after->annotations && after->start <= code->offset &&
        (after == first || after[-1].start != after->start))
        return after;
    for (const struct target *target = after; target > first;) {
        target--;
        bool on_this_line = on_one_line(token_at(reader, target->name), code);
        if ((on_this_line || target + 1 == after) && belongs_to(reader, code, target))
            return target;
        if (!on_this_line)
            break;
    }
    return NULL;
}

static const struct target *target_of(const struct reader *reader, const struct token *comment)
{
    if (!reader->file->targets.count)
        return NULL;
    const struct token *before = comment;
    while (before->kind == COMMENT && !before->breaks)
        before--;
    if (before->kind == COMMENT)
        return target_below(reader, comment);
    const struct target *target = before->kind == CODE ? target_before(reader, before) : NULL;
    return target || comment[1].breaks ? target : target_below(reader, comment);
}

/* Functions that one declaration or one macro declares start at the same place. A comment after
 * some of them is about those on its line. */
static void bind(const struct reader *reader, const struct token *comment,
                 const struct target *target, struct annotation *annotation)
{
    const struct token *name = token_at(reader, target->name);
    annotation->bound = true;
    if (target->kind != TARGET_FUNCTION) {
        push(target->annotations, annotation);
        return;
    }
    unsigned start = target->start;
    while (target > reader->file->targets.items && target[-1].start == start)
        target--;
    for (; target->annotations && target->start == start; target++)
        if (target->kind == TARGET_FUNCTION &&
            (comment < name ||
             (target->name <= name->offset && on_one_line(token_at(reader, target->name), name))))
            push(target->annotations, annotation);
}

static text_lines lines_of(const struct reader *reader, const struct token *comment)
{
    const char *text = reader->file->text;
    return lines_of_comment(text + comment->offset, text + comment->end);
}

static struct comment_line placed(const struct reader *reader, const struct text_line *line)
{
    const struct file *file = reader->file;
    CXSourceLocation location = clang_getLocationForOffset(reader->parser->clang, file->handle,
                                                           (unsigned)(line->start - file->text));
    return (struct comment_line){line->text, place_at(reader->parser, location)};
}

/* Whether the next line of the file holds a comment and nothing else. */
static bool is_comment_below(const struct token *comment)
{
    const struct token *next = comment + 1;
    return next->end && next->kind == COMMENT && next->breaks == 1 &&
           (!next[1].end || next[1].breaks);
}

/* `lines` are the comment's, and `first` is the one under the annotation. */
static void read_below(const struct reader *reader, const struct token *comment, text_lines lines,
                       size_t first, struct annotation *annotation)
{
    for (;; lines = lines_of(reader, ++comment), first = 0) {
        for (size_t i = first; i < lines.count; i++) {
            if (lines.items[i].is_annotation || !*lines.items[i].text)
                return;
            push(&annotation->below, placed(reader, &lines.items[i]));
        }
        if (!is_comment_below(comment))
            return;
    }
}

static bool is_phase(const struct annotation *annotation)
{
    const char *word = annotation->text + strspn(annotation->text, " \t\xC2\xA0");
    if (!*word && annotation->below.count)
        word = annotation->below.items[0].text;
    return strncasecmp(word, "phase", strlen("phase")) == 0;
}

static void find_owner(const struct reader *reader, const struct token *comment,
                       struct annotation *annotation)
{
    if (is_phase(annotation))
        push(&reader->file->phases, annotation);
    const struct target *target = is_phase(annotation) ? NULL : target_of(reader, comment);
    if (target)
        bind(reader, comment, target, annotation);
}

static void read_comment(const struct reader *reader, const struct token *comment)
{
    struct unit *unit = reader->parser->unit;
    text_lines lines = lines_of(reader, comment);
    for (size_t i = 0; i < lines.count; i++) {
        struct text_line line =
            lines.items[i].is_annotation ? lines.items[i] : buried_in(lines.items[i]);
        if (!line.start || (comment->inactive && !line.is_annotation))
            continue;
        struct annotation *annotation = NEW(struct annotation);
        *annotation = (struct annotation){.text = line.text,
                                          .place = placed(reader, &line).place,
                                          .source = &reader->file->source,
                                          .offset = comment->offset,
                                          .index = unit->annotations.count,
                                          .inactive = comment->inactive,
                                          .is_buried = !line.is_annotation};
        read_below(reader, comment, lines, i + 1, annotation);
        push(&unit->annotations, annotation);
        if (line.is_annotation && !comment->inactive)
            find_owner(reader, comment, annotation);
    }
}

static int by_name_offset(const void *a, const void *b)
{
    const struct target *first = a, *second = b;
    if (first->name != second->name)
        return first->name < second->name ? -1 : 1;
    return (int)second->kind - (int)first->kind;
}

void read_annotations(struct parser *parser, struct file *file)
{
    struct reader reader = {.parser = parser, .file = file};
    read_tokens(&reader);
    if (!reader.tokens.count)
        return;
    mark_inactive(&reader);
    if (file->targets.count)
        qsort(file->targets.items, file->targets.count, sizeof(struct target), by_name_offset);
    each (token, reader.tokens)
        if (token->kind == COMMENT)
            read_comment(&reader, token);
}
