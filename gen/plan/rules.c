#include "plan/rules.h"

#include "base/files.h"
#include "plan/scanner.h"

#include <fnmatch.h>

/* Cuts a comment that starts inside a word. A '#' is no comment in quotes, or as a value. */
static const char *without_comment(const char *line)
{
    char quote = 0, before = 0;
    for (const char *at = line; *at; at++) {
        if (*at == '#' && !quote && before != '=')
            return copy_bytes(line, (size_t)(at - line));
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        before = (char)(*at == ' ' || *at == '\t' ? before : *at);
    }
    return line;
}

static const char *content_of(const char *line)
{
    line = without_comment(line);
    size_t length = strlen(line);
    while (length && strchr(" \t", line[length - 1]))
        length--;
    return copy_bytes(line, length);
}

static void read_line(struct rules *rules, const char *line, struct place place)
{
    struct scanner scanner = {line, line, place};
    skip_spaces(&scanner);
    if (!*scanner.at)
        return;
    struct rule rule = {.place = here(&scanner)};
    bool quoted = at_quote(&scanner);
    rule.pattern = quoted ? scan_quoted(&scanner) : scan_bare(&scanner, "");
    if (!rule.pattern)
        return;
    if (!quoted && strcasecmp(rule.pattern, "file") == 0) {
        struct settings file = read_words(line, place, true);
        override_settings(&rules->file, &file);
        return;
    }
    if (strchr(rule.pattern, '=') && !strstr(rule.pattern, "operator")) {
        error_at(rule.place,
                 "a rule starts with a pattern, such as geo_* or geo::Mesh, or with 'file'");
        return;
    }
    rule.pattern += starts_with(rule.pattern, "::") ? strlen("::") : 0;
    rule.literal_length = strcspn(rule.pattern, "*?[\\");
    rule.settings = read_words(scanner.at, here(&scanner), true);
    if (rule.settings.is_file)
        error_at(rule.place, "'file' starts a line of its own, with no pattern");
    push(&rules->list, rule);
}

struct rules *read_rules(const char *path)
{
    struct rules *rules = NEW(struct rules);
    rules->path = path;
    buffer contents = {0};
    if (!read_file(path, &contents))
        error("cannot read the rules '%s': %s", path, why_unread());
    else if (is_utf16(contents) || strlen(text_of(contents)) != contents.count)
        error_at((struct place){.file = path},
                 "this file is UTF-16, or not text; save it as UTF-8");
    strings lines = is_utf16(contents) ? (strings){0} : split_lines(text_of(contents));
    for (unsigned next = 0; next < lines.count;) {
        struct place place = {path, next + 1, 1};
        const char *line = content_of(lines.items[next++]);
        while (ends_with(line, "\\") && next < lines.count)
            line = format("%.*s %s", (int)strlen(line) - 1, line, content_of(lines.items[next++]));
        read_line(rules, line, place);
    }
    return rules;
}

/* An operator's name may itself look like a glob. */
bool rule_matches(const struct rule *rule, const char *qualified_name)
{
    return strncmp(rule->pattern, qualified_name, rule->literal_length) == 0 &&
           (equal(rule->pattern, qualified_name) ||
            (!rule_is_literal(rule) && fnmatch(rule->pattern, qualified_name, 0) == 0));
}

void warn_of_idle_rules(const struct rules *rules)
{
    each (rule, rules->list)
        if (!rule->matched)
            warning_at(rule->place,
                       "'%s' matches nothing; 'nvgen list --all' shows the names in scope",
                       printable(rule->pattern));
}
