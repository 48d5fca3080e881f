/* Reading a rules file, and finding the rules that match a name. Writes in the current directory.
 */
#include "check.h"

#include "base/files.h"
#include "plan/rules.h"

static strings messages;

static bool keep_message(struct diagnostic said)
{
    push(&messages, format("%u:%u: %s", said.place.line, said.place.column, said.text));
    return true;
}

static struct rules *rules_from(const char *text)
{
    buffer contents = {0};
    append(&contents, text);
    CHECK(write_file("tested.rules", contents));
    messages = (strings){0};
    return read_rules("tested.rules");
}

static void describe_settings(buffer *out, const struct settings *settings)
{
    if (settings->kind)
        appendf(out, " %s", kind_names[settings->kind]);
    if (settings->level)
        appendf(out, " level=%s", level_names[settings->level]);
    if (settings->color)
        appendf(out, " color=%08X", settings->color);
    if (settings->domain)
        appendf(out, " domain=%s", settings->domain);
    if (settings->label)
        appendf(out, " label=%s", settings->label);
    if (settings->name)
        appendf(out, " name=%s", settings->name);
    if (settings->when)
        appendf(out, " when=%s", settings->when->code);
}

/* What the `file` lines set, and then "[LINE PATTERN WORDS]" for each rule. */
static const char *describe(const struct rules *rules)
{
    buffer out = {0};
    describe_settings(&out, &rules->file);
    each (rule, rules->list) {
        appendf(&out, "[%u %s", rule->place.line, rule->pattern);
        describe_settings(&out, &rule->settings);
        append(&out, "]");
    }
    return text_of(out);
}

static void test_reading(void)
{
    static const struct {
        const char *text, *expected;
    } rows[] = {
        {"", ""},
        {"# only a comment\n \t\n", ""},
        {"geo_*", "[1 geo_*]"},
        {"a mark\r\n\r\n\tb skip\rc unique", "[1 a mark][3 b skip][4 c unique]"},
        {"\xEF\xBB\xBFgeo\xC2\xA0mark", "[1 geo mark]"},
        {"f SCOPED, Level = User", "[1 f scoped level=user]"},
        {"::geo::Mesh label=Grid", "[1 geo::Mesh label=Grid]"},
        {"'Vec::operator bool' skip", "[1 Vec::operator bool skip]"},
        {"Vec::operator== skip", "[1 Vec::operator== skip]"},
        {"file name=A domain=D\nFILE name=B", " domain=D name=B"},
        {"\"file\" mark", "[1 file mark]"},

        {"f mark# why", "[1 f mark]"},
        {"f color=#76B900 # green", "[1 f color=FF76B900]"},
        {"f color = #76b900#green", "[1 f color=FF76B900]"},
        {"f color=SteelBlue", "[1 f color=FF4682B4]"},
        {"f label='a # \\'b' # it's", "[1 f label=a # 'b]"},
        {"f when=c=='#' # why", "[1 f when=c=='#']"},

        {"f \\\n  mark \\ # why\n  level=all\ng", "[1 f mark level=all][4 g]"},
        {"f mark # \\\ng", "[1 f mark][2 g]"},
        {"f mark \\\n\ng", "[1 f mark][3 g]"},
        {"f mark \\\n", "[1 f mark]"},
    };
    EACH_ROW (row, rows) {
        CHECK_TEXT(describe(rules_from(row->text)), row->expected);
        CHECK_TEXT(join(messages, "\n"), "");
    }
}

static void test_mistakes(void)
{
    static const struct {
        const char *text, *expected;
    } rows[] = {
        {"\n  level=user",
         "2:3: a rule starts with a pattern, such as geo_* or geo::Mesh, or with 'file'"},
        {"f file", "1:1: 'file' starts a line of its own, with no pattern"},
        {"'f mark", "1:1: this quote is never closed"},
        {"\u201Cf\u201D mark", "1:1: these are typographic quotes; write plain ones (\")"},
        {"f scopd", "1:3: unknown word 'scopd'; did you mean 'scoped'?"},
        {"f user", "1:3: unknown word 'user'; did you mean 'level=user'?"},
        {"f level=usr", "1:9: 'usr' is not a level; did you mean 'user'?"},
        {"f color=#12345",
         "1:9: '#12345' is not a colour; write #RRGGBB, or a name such as red or steelblue"},
        {"f label=a label=b", "1:11: 'label' is given twice; keep one"},
        {"f name=N", "1:3: 'name=' belongs after 'file', as in 'file name=N'"},
        {"file name=a/b", "1:11: the name holds a '/'; it is part of file names"},
        {"f when=(a]", "1:10: a ')' is missing here"},
        {"f mark=1\ng domain",
         "1:3: 'mark' takes no value\n2:3: 'domain' needs a value, as in 'domain=...'"},
        {"\xFF\xFE", "0:0: this file is UTF-16, or not text; save it as UTF-8"},
    };
    EACH_ROW (row, rows) {
        rules_from(row->text);
        CHECK_TEXT(join(messages, "\n"), row->expected);
    }
}

static const char *lines_of(rule_list found)
{
    strings lines = {0};
    each (rule, found)
        push(&lines, format("%u", (*rule)->place.line));
    return join(lines, " ");
}

/* The index must find just what trying every rule does. */
static void test_matching(void)
{
    const struct rules *rules = rules_from("geo_mesh_*\n"       /* 1 */
                                           "geo_mesh_refine\n"  /* 2 */
                                           "*_refine\n"         /* 3 */
                                           "*mesh*\n"           /* 4 */
                                           "geo_?\n"            /* 5 */
                                           "geo_[a-c]x\n"       /* 6 */
                                           "[!g]*[0-9]\n"       /* 7 */
                                           "Vec::operator[]\n"  /* 8 */
                                           "Vec::operator\\*\n" /* 9 */
                                           "Vec::*\n"           /* 10 */
                                           "geo_mesh_refine\n"  /* 11 */
                                           "*\n");              /* 12 */
    static const struct {
        const char *names, *lines;
    } rows[] = {
        {"geo_mesh_refine", "1 2 3 4 11 12"},
        {"geo_mesh_refined", "1 4 12"},
        {"geo_mesh_", "1 4 12"},
        {"geo_mesh", "4 12"},
        {"mesh_of_mesh", "4 12"},
        {"GEO_MESH_REFINE", "12"},
        {"geo_a", "5 12"},
        {"geo_bx", "6 12"},
        {"geo_dx", "12"},
        {"sha1", "7 12"},
        {"gl1", "12"},
        {"Vec::operator[]", "8 10 12"},
        {"Vec::operator*", "9 10 12"},
        {"Vec::operator*=", "10 12"},
        {"Vec::detail::sum", "10 12"},
        {"Vec", "12"},
        {"sha1 geo_mesh a_mesh", "4 7 12"},
        {"", ""},
    };
    EACH_ROW (row, rows) {
        strings names = split(row->names, " ");
        CHECK_TEXT(lines_of(rules_matching(rules, names)), row->lines);
        rule_list tried = {0};
        each (rule, rules->list)
            if (names.count == 1 && rule_matches(rule, names.items[0]))
                push(&tried, rule);
        if (names.count == 1)
            CHECK_TEXT(lines_of(tried), row->lines);
    }
}

int main(void)
{
    watch_diagnostics(keep_message);
    test_reading();
    test_mistakes();
    test_matching();
    return check_status();
}
