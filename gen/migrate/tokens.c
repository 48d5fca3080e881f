#include "migrate/tokens.h"

#include <ctype.h>

bool is_identifier(const struct token *token)
{
    return token->text && is_name_byte(*token->text) && !isdigit((unsigned char)*token->text) &&
           !strchr(token->text, '"');
}

bool is_string(const struct token *token)
{
    return token->text && *token->text == '"';
}

struct phrase tokens_in(const struct code *code, struct extent extent)
{
    const struct token *all = code->tokens.items;
    return all ? (struct phrase){all + token_index(code, extent.start),
                                 all + token_index(code, extent.end)}
               : (struct phrase){0};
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

phrases split_at(struct phrase phrase, const char *separator)
{
    phrases parts = {0};
    const struct token *start = phrase.first;
    for (const struct token *at = start; at < phrase.end;)
        if (is(at, separator)) {
            push(&parts, {start, at});
            start = ++at;
        } else if (is_identifier(at)) {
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

bool has_assignment(struct phrase phrase)
{
    each_token (at, phrase)
        if (is_among(at, " ++ -- = += -= *= /= |= &= ^= %= <<= >>= new delete "))
            return true;
    return false;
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
        if (found.end >= end || !is(found.end, "::"))
            break;
    }
    return found;
}
