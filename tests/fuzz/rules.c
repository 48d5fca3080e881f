/* An input is a rules file. Its patterns and its last line are the names that the rules meet. */
#include "harness.h"

#include "base/files.h"
#include "plan/rules.h"

#include <fnmatch.h>

enum { MOST_NAMES = 8 };

static size_t line_count;

static bool check_message(struct diagnostic said)
{
    assert(said.place.file && said.place.line <= line_count);
    assert(equal(printable(said.text), said.text));
    return true;
}

void fuzz(buffer input)
{
    static int file;
    file = file ? file : new_file();
    fill_file(file, input.items, input.count);
    strings lines = split_lines(input.items);
    line_count = lines.count;
    watch_diagnostics(check_message);
    struct rules *rules = read_rules(path_to(file));

    strings names =
        STRINGS("geo::Mesh::operator*", lines.count ? lines.items[lines.count - 1] : "");
    each (rule, rules->list)
        if (names.count < MOST_NAMES)
            push(&names, rule->pattern);
    each (rule, rules->list)
        each (name, names) {
            bool matches = rule_matches(rule, *name);
            assert(matches ==
                   (equal(rule->pattern, *name) || fnmatch(rule->pattern, *name, 0) == 0));
            rule_list found = rules_matching(rules, STRINGS(*name));
            size_t times = 0;
            each (other, found)
                times += *other == rule;
            assert(times == matches);
            rule->matched |= matches && name == names.items;
        }
    warn_of_idle_rules(rules,
                       &(struct candidates){STRINGS("Geo"), STRINGS("geo::f"),
                                            STRINGS("geo::f(int *)"), STRINGS("label:Geo::f")});
}
