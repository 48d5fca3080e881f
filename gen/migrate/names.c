#include "migrate/names.h"

#include <ctype.h>

struct reader {
    const struct naming *naming;
    struct name name;
    buffer text, pending;
    unsigned depth;
};

static void add_text(struct reader *reader, const char *text, size_t length)
{
    append_bytes(&reader->text, text, length);
    append_bytes(&reader->pending, text, length);
}

static struct value *add_value(struct reader *reader, struct phrase code)
{
    push(&reader->name.values, {.before = text_of(reader->pending), .code = code});
    reader->pending = (buffer){0};
    appendf(&reader->text, "{%s}", spell(code));
    return &reader->name.values.items[reader->name.values.count - 1];
}

struct phrase declaration_of(struct phrase before, const char *name)
{
    struct phrase found = {0};
    const struct token *start = before.first;
    for (const struct token *at = before.first; at && at < before.end; at++) {
        if (is(at, "{") && after_group(at, before.end + 1) <= before.end)
            at = after_group(at, before.end) - 1;
        if (is_among(at, " ; { } "))
            start = at + 1;
        else if (is(at, name) && at > start && is_among(at + 1, " = ; , ( { [ : ] ") &&
                 (is_identifier(at - 1) ? !is_among(at - 1, " return else new delete ")
                  : is(at - 1, ",")     ? is_among(at + 1, " = ; ")
                                        : is_among(at - 1, " * & && > ") &&
                                          !find_token((struct phrase){start, at}, "=")))
            found = (struct phrase){start, until(at, before.end, " ; ").end + 1};
    }
    return found;
}

static void read_sum(struct reader *reader, struct phrase code);

/* Its value is known if all that changes it is a `+=` in its own block. */
static bool read_variable(struct reader *reader, const struct token *variable)
{
    struct phrase before = reader->naming->before;
    struct phrase declaration = declaration_of(before, variable->text);
    const struct token *name = find_token(declaration, variable->text);
    if (!name || !is_among(name + 1, " = ( { [ "))
        return false;
    const struct token *open = is(name + 1, "[") ? after_group(name + 1, before.end) : name + 1;
    phrases parts = {0};
    push(&parts, is(open, "=") ? until(open + 1, before.end, " ; , ") : inside(open, before.end));
    if (is_empty(parts.items[0]) || !is_string(parts.items[0].first))
        return false;
    int depth = 0;
    each_token (at, ((struct phrase){declaration.end, before.end})) {
        depth += is(at, "{") - is(at, "}");
        if (!is(at, variable->text))
            continue;
        if (is(at + 1, "+=") && !depth && is_among(at - 1, " ; } "))
            push(&parts, until(at + 2, before.end, " ; "));
        else if (is(at - 1, "&") || !(is_among(at + 1, " + ) , ") || is_among(at + 2, " c_str ")) ||
                 (is(at - 1, "(") &&
                  is_among(at - 2, " sprintf snprintf strcpy strncpy strcat strncat ")))
            return false;
    }
    if (parts.count == 1 && is(parts.items[0].end + !is(open, "="), ";"))
        push(&reader->name.variables, declaration);
    each (part, parts)
        read_sum(reader, *part);
    return true;
}

/* Literals in a row. */
static bool read_literals(struct reader *reader, struct phrase code)
{
    buffer text = {0};
    each_token (at, code) {
        if (!is_string(at))
            return false;
        for (const char *byte = at->text + 1; *byte && byte[1]; byte++) {
            if (*byte == '\\' && !strchr("\"\\'", *++byte))
                return false;
            push(&text, *byte);
        }
    }
    add_text(reader, text_of(text), text.count);
    return true;
}

static void add_function(struct reader *reader, const char *word)
{
    const char *name = last_part(reader->naming->context->function);
    reader->name.is_inexact |=
        !word || equal(word, "__PRETTY_FUNCTION__") || reader->naming->in_lambda;
    reader->name.is_function |= !reader->text.count;
    add_text(reader, name, strlen(name));
}

static void read_term(struct reader *reader, struct phrase code)
{
    if (is_empty(code))
        return;
    struct qualified callee = read_qualified(code.first, code.end);
    bool is_call = callee.end < code.end && is_among(callee.end, " ( { ") &&
                   after_group(callee.end, code.end) == code.end;
    const char *last = last_part(callee.name);
    if (code.end - code.first > 4 && is(code.end - 4, ".") &&
        is_among(code.end - 3, " c_str data "))
        read_term(reader, (struct phrase){code.first, code.end - 4});
    else if (is_call && (!*last || is_listed(" string string_view message ", last, strlen(last))) &&
             split_at(inside(callee.end, code.end), ",").count == 1)
        read_sum(reader, inside(callee.end, code.end));
    else if (is_call && equal(callee.name, "std::to_string"))
        add_value(reader, inside(callee.end, code.end))->form = AS_NUMBER;
    else if (is_among(code.first, " __func__ __FUNCTION__ __PRETTY_FUNCTION__ "))
        add_function(reader, code.first->text);
    else if (!read_literals(reader, code) &&
             !(code.end == code.first + 1 && read_variable(reader, code.first)))
        add_value(reader, code);
}

static void read_sum(struct reader *reader, struct phrase code)
{
    enum { MOST_NESTED = 16 };
    if (reader->depth++ > MOST_NESTED || until(code.first, code.end, " ? ").end < code.end) {
        add_value(reader, code);
    } else {
        phrases terms = split_at(code, "+");
        each (term, terms)
            read_term(reader, *term);
    }
    reader->depth--;
}

static void read_pieces(struct reader *reader, pieces list)
{
    each (piece, list) {
        struct phrase code = tokens_in(reader->naming->context->code, piece->code);
        if (piece->kind == PIECE_TEXT)
            add_text(reader, piece->text, strlen(piece->text));
        else if (piece->kind == PIECE_FUNCTION)
            add_function(reader, piece->text);
        else if (is_empty(code) || split_at(code, ",").count > 1)
            reader->name.fault = "its opener computes its name; use NVGEN_SCOPEF";
        else if (piece->kind == PIECE_NUMBER)
            add_value(reader, code)->form = AS_NUMBER;
        else
            read_sum(reader, code);
    }
}

static void read_conversion(struct reader *reader, const char *conversion, pieces given)
{
    struct phrase argument = given.count == 1
                                 ? tokens_in(reader->naming->context->code, given.items[0].code)
                                 : (struct phrase){0};
    const char *letter = conversion + 1 + strspn(conversion + 1, "hljztL");
    if (equal(conversion, "%s")) {
        read_pieces(reader, given);
        each (value, reader->name.values)
            if (value->code.first == argument.first && value->code.end == argument.end)
                value->form = AS_C_STRING;
        return;
    }
    if (is_empty(argument)) {
        reader->name.fault = "its opener computes its name; use NVGEN_SCOPEF";
        return;
    }
    struct value *value = add_value(reader, argument);
    value->form = AS_NUMBER;
    value->cast = equal(conversion, "%p") ? "const void *" : NULL;
    if (!value->cast && !is_listed(" d i u g ", letter, strlen(letter)) && !reader->name.fault)
        reader->name.fault =
            format("show= has nothing like its '%s'; use NVGEN_SCOPEF", conversion);
}

static void read_format(struct reader *reader, const char *at, const struct event *event)
{
    for (size_t next = 0; *at; at++) {
        if (*at != '%' || at[1] == '%' || next == event->formatted.count) {
            add_text(reader, at, 1);
            at += starts_with(at, "%%");
            continue;
        }
        size_t length = strspn(at + 1, "-+ #0123456789.*$'hljztL");
        length += at[length + 1] != '\0';
        read_conversion(reader, copy_bytes(at, length + 1), event->formatted.items[next++]);
        at += length;
    }
}

struct name read_name(const struct naming *naming, const struct event *event)
{
    struct reader reader = {.naming = naming};
    read_pieces(&reader, event->name);
    if (event->formatted.count && reader.name.values.count) {
        reader.name.fault = "its format is not constant; use NVGEN_SCOPEF";
    } else if (event->is_format && !reader.name.values.count) {
        const char *pattern = text_of(reader.text);
        reader.text = reader.pending = (buffer){0};
        read_format(&reader, pattern, event);
    }
    struct name name = reader.name;
    name.text = text_of(reader.text);
    name.start = name.values.count ? name.values.items[0].before : name.text;
    return name;
}

const char *stem_of(const struct name *name)
{
    const char *text = name->start;
    size_t length = name->values.count ? strcspn(text, "(<[,=") : strlen(text);
    if (text[length] == '=' && memchr(text, ' ', length)) { /* "copy size = " */
        size_t word = length;
        while (word && text[word - 1] == ' ')
            word--;
        while (word && text[word - 1] != ' ')
            word--;
        length = word ? word : length;
    }
    while (name->values.count && length && !isalnum((unsigned char)text[length - 1]) &&
           !(text[length - 1] & 0x80))
        length--;
    return copy_bytes(text, length);
}
