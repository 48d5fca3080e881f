/* An input is a value, a zero byte and a template. The value must come back from each filter as the
 * reader of that kind of file would take it. */
#include "harness.h"

#include "emit/template.h"

#include <ctype.h>
#include <stdlib.h>

/* Nested loops multiply the output. */
enum { MOST_LOOPS = 4 };

/* No tag can hold this name, so the template cannot include itself. */
static const char own_name[] = "}";

const char *embedded_templates[] = {own_name, NULL, "part", "{{#yes}}\n{{text}}\n{{/yes}}\n", NULL};

static const char *filled(const char *template, const json_t *values)
{
    embedded_templates[1] = template;
    buffer out = fill_template(own_name, values);
    assert(strlen(text_of(out)) == out.count);
    return text_of(out);
}

static void check_string(const char *literal, const char *value)
{
    assert(*literal == '"' && !strstr(literal, "??"));
    buffer read = {0};
    const char *at = literal + 1;
    for (; *at != '"'; at++) {
        assert(isprint((unsigned char)*at));
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            push(&read, (char)strtol(copy_bytes(at + 1, 3), NULL, 8));
            at += 3;
        } else {
            assert(*at != '\\' || strchr("\"\\?", at[1]));
            at += *at == '\\';
            push(&read, *at);
        }
    }
    assert(!at[1] && equal(text_of(read), value));
}

static void check_comment(const char *comment)
{
    assert(!strstr(comment, "*/") && !strstr(comment, "/*") && !strstr(comment, "??"));
    assert(equal(printable(comment), comment));
}

static void check_argument(const char *argument, const char *value)
{
    strings words = split_words(argument);
    assert(words.count == 1 && equal(words.items[0], value));
}

/* Make halves a run of backslashes before a special byte, which an even run leaves special. */
static void check_make(const char *name, const char *value)
{
    buffer read = {0};
    for (const char *at = name; *at;) {
        size_t run = strspn(at, "\\");
        bool is_special = at[run] && strchr(" \t#:", at[run]);
        assert(!is_special || run % 2);
        append_bytes(&read, at, is_special ? run / 2 : run);
        at += run;
        assert(*at != '$' || at[1] == '$');
        at += *at == '$';
        if (*at)
            push(&read, *at++);
    }
    assert(equal(text_of(read), value));
}

/* One of each type, and the text under any other key that the template may ask for. */
static json_t *values_for(const char *template, const char *text)
{
    json_t *values = json_object();
    strings keys = split(template, "{}#^|");
    each (key, keys)
        put_bytes(values, *key, text);
    put_bytes(values, "text", text);
    put_number(values, "number", strlen(text));
    put_flag(values, "yes", true);
    put_flag(values, "no", false);
    put_array(values, "empty");
    json_t *list = put_array(values, "list");
    put_bytes(add_object(list), "text", "inner");
    add_text(list, text);
    return values;
}

static bool ignore(struct diagnostic said)
{
    (void)said;
    return true;
}

void fuzz(buffer input)
{
    const char *text = take_text(&input), *template = take_text(&input);
    const json_t *values = values_for(template, text);
    assert(equal(filled("{{text}}", values), text));
    check_string(filled("{{text|string}}", values), text);
    check_comment(filled("{{text|comment}}", values));
    check_argument(filled("{{text|argument}}", values), text);
    check_make(filled("{{text|make}}", values), text);

    size_t loops = 0;
    for (const char *at = template; (at = strstr(at, "{{#list")); at++)
        loops++;
    watch_diagnostics(ignore); /* a malformed template is meant to be fatal */
    const char *out = loops <= MOST_LOOPS ? filled(template, values) : template;
    assert(strstr(template, "{{") || equal(out, template));
}
