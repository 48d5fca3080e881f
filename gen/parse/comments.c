/* libclang attaches only documentation comments, and only to some declarations. So this file binds
 * each annotation itself, by its place among the file's tokens. A comment on lines of its own is
 * about the declaration below it, if no blank line, directive or other declaration lies between.
 * One that follows code is about the declaration that this code belongs to. The declarations come
 * from the syntax tree, so the tokens only have to show where one ends. */
#include "parse/comments.h"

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

/* Where the words begin, if the comment's line at `at` is an annotation. */
static const char *after_marker(const char *at)
{
    for (size_t skip = 1; skip; at += skip)
        skip = starts_with(at, "\xC2\xA0") ? 2 : strspn(at, " \t/*!<");
    if (strncasecmp(at, "nvgen", strlen("nvgen")) != 0)
        return NULL;
    at += strlen("nvgen");
    at += strspn(at, " \t");
    return *at == ':' && at[1] != ':' ? at + 1 : NULL;
}

static void add_annotation(struct reader *reader, const struct token *comment, const char *start,
                           const char *text)
{
    struct parser *parser = reader->parser;
    struct file *file = reader->file;
    struct annotation *annotation = NEW(struct annotation);
    CXSourceLocation location =
        clang_getLocationForOffset(parser->clang, file->handle, (unsigned)(start - file->text));
    *annotation = (struct annotation){.text = text,
                                      .place = place_at(parser, location),
                                      .source = &file->source,
                                      .offset = comment->offset,
                                      .index = parser->unit->annotations.count,
                                      .inactive = comment->inactive};
    push(&parser->unit->annotations, annotation);
    const char *word = text + strspn(text, " \t\xC2\xA0");
    if (strncasecmp(word, "phase", strlen("phase")) == 0 && !comment->inactive) {
        push(&file->phases, annotation);
        return;
    }
    const struct target *target = comment->inactive ? NULL : target_of(reader, comment);
    if (target)
        bind(reader, comment, target, annotation);
}

static void read_comment(struct reader *reader, const struct token *comment)
{
    const char *at = reader->file->text + comment->offset;
    const char *end = reader->file->text + comment->end;
    if (at[1] == '*')
        for (end--; end > at + 2 && end[-1] == '*';)
            end--;
    while (at < end) {
        const char *start = after_marker(at);
        buffer text = {0};
        for (at = start ? start : at; at < end && !line_end_at(at);) {
            if (splice_at(at))
                at += splice_at(at);
            else if (start)
                push(&text, *at++);
            else
                at++;
        }
        at += line_end_at(at);
        if (start && start <= end)
            add_annotation(reader, comment, start, text_of(text));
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
