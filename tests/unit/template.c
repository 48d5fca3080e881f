/* The template engine and its filters. */
#include "check.h"

#include "base/diagnostics.h"
#include "emit/template.h"

#include <setjmp.h>

/* In place of the program's own. The first is the one under test. */
const char *embedded_templates[] = {
    "tested", NULL, "item", "<{{name}}>\n", "unclosed", "{{#yes}}", "closing", "{{/yes}}", NULL};

static const char values[] =
    "{\"name\": \"top\", \"empty\": \"\", \"zero\": 0, \"big\": 9007199254740993,"
    " \"yes\": true, \"no\": false, \"none\": [], \"words\": [\"a\", \"b\"], \"tag\": \"{{name}}\","
    " \"rows\": [{\"name\": \"x\", \"cells\": [1, 2]}, {\"cells\": [], \"yes\": false}]}";

static jmp_buf refused;
static const char *refusal;

/* Every fault of a template is fatal. */
static bool catch_refusal(struct diagnostic said)
{
    refusal = format("error: %s", said.text);
    longjmp(refused, 1);
}

static const char *filled(const char *template, const json_t *context)
{
    embedded_templates[1] = template;
    if (setjmp(refused))
        return refusal;
    return text_of(fill_template("tested", context));
}

static void test_tags(void)
{
    static const struct {
        const char *template, *expected;
    } rows[] = {
        {"", ""},
        {"int a[] = { {1} }; }}", "int a[] = { {1} }; }}"},
        {"{{name}}:{{empty}}:{{zero}}:{{big}}", "top::0:9007199254740993"},
        {"{{tag}}", "{{name}}"},
        {"a{{! a comment, with | and } in it }}b", "ab"},

        {"{{#yes}}1{{/yes}}{{#no}}2{{/no}}{{#absent}}3{{/absent}}{{#none}}4{{/none}}", "1"},
        {"{{^yes}}1{{/yes}}{{^no}}2{{/no}}{{^absent}}3{{/absent}}{{^none}}4{{/none}}", "234"},
        {"{{#empty}}text{{/empty}} {{#zero}}number{{/zero}}", "text number"},
        {"{{#words}}{{.}},{{/words}}{{^words}}nothing{{/words}}", "a,b,"},
        {"{{#rows}}{{name}}({{#cells}}{{.}}{{name}}{{/cells}}){{/rows}}", "x(1x2x)top()"},
        {"{{#rows}}{{#yes}}outer{{/yes}}{{^yes}} own{{/yes}}{{/rows}}", "outer own"},
        {"{{#no}}{{absent}}{{>absent}}{{#yes}}a{{/yes}}b{{/no}}c", "c"},
        {"{{#rows}}{{>item}}{{/rows}}", "<x>\n<top>\n"},

        /* Which lines go with their tag. */
        {"{{#words}}\n{{.}}\n{{/words}}\nend\n", "a\nb\nend\n"},
        {"a\n{{! why }}\n{{^yes}}\nb\n{{/yes}}\n{{>item}}\nc\n", "a\n<top>\nc\n"},
        {"{{empty}}\na", "\na"},
        {"a {{#yes}}\nb{{/yes}}\nc", "a \nb\nc"},

        {"{{absent}}", "error: a template asks for 'absent', which has no value"},
        {"{{words}}", "error: a template asks for 'words', which has no value"},
        {"{{name|loud}}", "error: no template filter is called 'loud'"},
        {"{{zero|loud}}", "error: no template filter is called 'loud'"},
        {"{{zero|string}}", "\"0\""},
        {"{{name|far_too_long_a_name}}",
         "error: a template's tag is too long: far_too_long_a_name"},
        {"{{>absent}}", "error: no template is called 'absent'"},
        {"{{#yes}}a", "error: a template never closes 'yes'"},
        {"{{#no}}a", "error: a template never closes 'no'"},
        {"{{>unclosed}}{{/yes}}", "error: a template never closes 'yes'"},
        {"a{{/yes}}b", "error: a template closes 'yes', which is not the open section"},
        {"{{#yes}}{{>closing}}{{/yes}}",
         "error: a template closes 'yes', which is not the open section"},
        {"{{#yes}}{{#no}}{{/yes}}{{/no}}",
         "error: a template closes 'yes', which is not the open section"},
    };
    const json_t *context = json_loads(values, 0, NULL);
    EACH_ROW (row, rows)
        CHECK_TEXT(filled(row->template, context), row->expected);
}

static void test_filters(void)
{
    static const struct {
        const char *filter, *text, *expected;
    } rows[] = {
        {"string", "", "\"\""},
        {"string", "a\"b\\c", "\"a\\\"b\\\\c\""},
        {"string", "\n1\xC3\xA9", "\"\\0121\\303\\251\""},
        {"string", "?\?\?/", "\"?\\?\\?/\""},
        {"comment", "a*/b/*c", "a* /b/ *c"},
        {"comment", "/*/", "/ * /"},
        {"comment", "?\?/", "? ?/"},
        {"argument", "-I/a,b", "-I/a,b"},
        {"argument", "", "\"\""},
        {"argument", "it's a \"b\\", "\"it's a \\\"b\\\\\""},
        {"make", "a b#c:d$e", "a\\ b\\#c\\:d$$e"},
        {"make", "a\\b\\ c", "a\\b\\\\\\ c"},
    };
    EACH_ROW (row, rows) {
        json_t *context = json_object();
        put_bytes(context, "text", row->text);
        CHECK_TEXT(filled(format("{{text|%s}}", row->filter), context), row->expected);
    }
}

int main(void)
{
    json_use_arena();
    watch_diagnostics(catch_refusal);
    test_tags();
    test_filters();
    return check_status();
}
