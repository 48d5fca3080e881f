#include "check/tokens.h"

#include "base/files.h"
#include "base/lexer.h"

#include <ctype.h>

struct reader {
    struct code *code;
    const char *at, *counted, *line_start;
    unsigned line;
    struct conditional *branch;
    bool after_pragma;
};

static bool read_token(struct reader *reader, bool across_lines, tokens *list)
{
    const char *text = text_of(reader->code->text), *at = skip_blanks(reader->at, across_lines);
    if (!*at || *at == '\n' || *at == '\r')
        return false;
    struct word word = word_at(at);
    if (is_listed(" ++ -- += -= *= /= |= &= ^= %= && || ## >= ", at, 2))
        word.length = 2;
    if (starts_with(at, "..."))
        word.length = 3;
    for (; reader->counted < at; reader->counted++)
        if (*reader->counted == '\n' || (*reader->counted == '\r' && reader->counted[1] != '\n'))
            reader->line++, reader->line_start = reader->counted + 1;
    push(list, {.text = copy_bytes(at, word.length),
                .start = (unsigned)(at - text),
                .end = (unsigned)(at + word.length - text),
                .line = reader->line,
                .column = (unsigned)(at - reader->line_start) + 1,
                .branch = reader->branch,
                .is_spaced = at > reader->at,
                .is_governed = reader->after_pragma});
    reader->after_pragma = false;
    reader->at = at + word.length;
    return true;
}

static void read_directive(struct reader *reader)
{
    struct code *code = reader->code;
    tokens line = {0};
    while (read_token(reader, !line.count, &line))
        continue;
    if (line.count < 2)
        return;
    const struct token *name = &line.items[1];
    struct extent extent = {line.items[0].start,
                            (unsigned)(skip_blanks(reader->at, false) - code->text.items)};
    struct conditional *open = reader->branch;
    bool goes_on = open && starts_with(name->text, "el");
    if (open && !is(name, "endif"))
        open->has_others = true;
    if (goes_on || (open && is(name, "endif"))) {
        open->closing = extent;
        open->end = code->tokens.count;
        reader->branch = (struct conditional *)open->parent;
    }
    if (goes_on || starts_with(name->text, "if")) {
        struct conditional *branch = NEW(struct conditional);
        *branch = (struct conditional){.parent = reader->branch,
                                       .opening = extent,
                                       .first = code->tokens.count,
                                       .has_others = goes_on};
        reader->branch = branch;
    }
    if (is(name, "define") && line.count > 2)
        push(&code->macros, {line.items + 2, line.count - 2, line.count - 2});
    reader->after_pragma = is(name, "pragma") && is_among(name + 1, " omp acc ") &&
                           !is_among(name + 2, " barrier taskwait flush wait update ");
}

struct code *read_code(const char *path, const char *real_path)
{
    struct code *code = NEW(struct code);
    *code = (struct code){.path = path, .real_path = real_path};
    if (!read_file(real_path, &code->text))
        fatal("cannot read '%s': %s", path, why_unread());
    const char *start = without_byte_order_mark(text_of(code->text));
    struct reader reader = {code, start, start, start, 1, NULL, false};
    for (const char *next; *(next = skip_blanks(reader.at, true));)
        if (*next == '#')
            read_directive(&reader);
        else
            read_token(&reader, true, &code->tokens);
    return code;
}

bool is_identifier(const struct token *token)
{
    return token->text && is_name_byte(*token->text) && !isdigit((unsigned char)*token->text) &&
           !strchr(token->text, '"');
}

bool is_string(const struct token *token)
{
    return token->text && *token->text == '"';
}

bool looks_like_macro(const struct token *token)
{
    return is_identifier(token) && !strpbrk(token->text, "abcdefghijklmnopqrstuvwxyz");
}

bool holds_any(const char *text, const char *words)
{
    strings list = split(words, " ");
    each (word, list)
        if (strcasestr(text, *word))
            return true;
    return false;
}

static const struct token *token_at(const struct code *code, unsigned offset)
{
    const struct token *first = code->tokens.items;
    for (size_t count = code->tokens.count, half; count; count = half) {
        half = count / 2;
        if (first[half].start < offset)
            first += count - half;
    }
    return first;
}

struct phrase tokens_in(const struct code *code, struct extent extent)
{
    return (struct phrase){token_at(code, extent.start), token_at(code, extent.end)};
}

const struct token *after_group(const struct token *at, const struct token *end)
{
    for (int depth = 0; at < end && at->text;) {
        depth += (strchr("([{", *at->text) != NULL) - (strchr(")]}", *at->text) != NULL);
        at++;
        if (depth <= 0)
            break;
    }
    return at;
}

struct phrase inside(const struct token *at, const struct token *end)
{
    const struct token *after = after_group(at, end);
    return (struct phrase){at + 1, after > at + 1 ? after - 1 : at + 1};
}

struct phrase until(const struct token *at, const struct token *end, const char *words)
{
    struct phrase phrase = {at, at};
    while (phrase.end < end && !is_among(phrase.end, words) && !is_among(phrase.end, " ) ] } "))
        phrase.end = after_group(phrase.end, end);
    return phrase;
}

/* Past the template arguments that start here, if any do. */
static const struct token *after_angles(const struct token *start, const struct token *end)
{
    int depth = 0;
    if (start >= end || !is(start, "<"))
        return start;
    for (const struct token *at = start; at < end && !is_among(at, " ; { } ) ] && || ");
         at = after_group(at, end))
        if (!(depth += is(at, "<") - is(at, ">")))
            return at + 1;
    return start;
}

phrases split_at(struct phrase phrase, const char *separator, bool angles)
{
    phrases parts = {0};
    const struct token *start = phrase.first;
    for (const struct token *at = start; at < phrase.end;)
        if (is(at, separator)) {
            push(&parts, {start, at});
            start = ++at;
        } else if (angles && is_identifier(at)) {
            at = after_angles(at + 1, phrase.end);
        } else {
            at = after_group(at, phrase.end);
        }
    if (!is_empty(phrase))
        push(&parts, {start, phrase.end});
    return parts;
}

const struct token *find_token(struct phrase phrase, const char *text)
{
    each_token (token, phrase)
        if (is(token, text))
            return token;
    return NULL;
}

const char *spell(struct phrase phrase)
{
    buffer text = {0};
    each_token (token, phrase) {
        bool parts =
            text.count && (token->is_spaced || (is_identifier(token) && is_identifier(token - 1)));
        appendf(&text, "%s%s", parts ? " " : "", token->text);
    }
    return text_of(text);
}

struct qualified read_qualified(const struct token *at, const struct token *end)
{
    struct qualified found = {.name = "", .end = at};
    for (at += at < end && is(at, "::"); at < end && is_identifier(at); at = found.end + 1) {
        found.name = *found.name ? format("%s::%s", found.name, at->text) : at->text;
        found.end = after_angles(at + 1, end);
        if (found.end > at + 1)
            found.arguments = (struct phrase){at + 2, found.end - 1};
        if (found.end >= end || !is(found.end, "::"))
            break;
    }
    return found;
}

const char *last_part(const char *name)
{
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}
