#include "plan/rules.h"

#include "base/files.h"
#include "plan/scanner.h"

#include <fnmatch.h>

enum { MOST_ALTERNATIVES = 1000, LONGEST_WITH_BRACES = 4096 };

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

/* As a shell expands a{b,c}d, with no nesting. False if there are too many. */
static bool expand_braces(strings *patterns, const char *done, const char *rest)
{
    const char *open = strchr(rest, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        push(patterns, format("%s%s", done, rest));
        return patterns->count <= MOST_ALTERNATIVES;
    }
    for (const char *at = open; at < close;) {
        int length = (int)strcspn(++at, ",}");
        if (!expand_braces(patterns,
                           format("%s%.*s%.*s", done, (int)(open - rest), rest, length, at),
                           close + 1))
            return false;
        at += length;
    }
    return true;
}

static const char *without_spaces(const char *text)
{
    return join(split(text, " \t"), "");
}

/* Parts a pattern from its parameters. The parentheses of operator() belong to the name. */
static void find_parameters(struct rule *rule)
{
    const char *open = is_of_label(rule->pattern) ? NULL : strchr(rule->pattern, '(');
    if (open && starts_with(open, "()") &&
        ends_with(copy_bytes(rule->pattern, (size_t)(open - rule->pattern)), "operator"))
        open = strchr(open + 1, '(');
    rule->parameters = open ? without_spaces(open) : NULL;
    while (open && open > rule->pattern && open[-1] == ' ')
        open--;
    if (open)
        rule->pattern = copy_bytes(rule->pattern, (size_t)(open - rule->pattern));
}

static void read_line(struct rules *rules, const char *line, struct place place)
{
    struct scanner scanner = {.start = line, .at = line, .place = place};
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
    if (!quoted && strchr(rule.pattern, '(') && !strchr(rule.pattern, ')')) {
        error_at(rule.place, "a pattern with spaces goes in quotes, as in \"geo::f(int *, int)\"");
        return;
    }
    rule.pattern += starts_with(rule.pattern, "::") ? strlen("::") : 0;
    rule.settings = read_words(scanner.at, here(&scanner), true);
    if (rule.settings.is_file)
        error_at(rule.place, "'file' starts a line of its own, with no pattern");
    strings patterns = {0};
    if ((strchr(rule.pattern, '{') && strlen(rule.pattern) > LONGEST_WITH_BRACES) ||
        !expand_braces(&patterns, "", rule.pattern))
        error_at(rule.place, "this pattern's braces stand for too much; split it");
    each (pattern, patterns) {
        rule.pattern = *pattern;
        find_parameters(&rule);
        rules->has_overloads |= rule.parameters != NULL;
        rule.literal_length = strcspn(rule.pattern, "*?[\\");
        rules->has_labels |= is_of_label(rule.pattern);
        push(&rules->list, rule);
    }
}

static size_t rules_under(const struct rules *rules, const char *piece)
{
    const rule_list *rules_there = map_get(&rules->by_piece, piece);
    return rules_there ? rules_there->count : 0;
}

/* Of the pieces that every match must hold, the one that the fewest rules share so far. What
 * follows a bracket or a backslash is not plain text. */
static const char *rarest_piece(const struct rules *rules, const struct rule *rule)
{
    strings pieces = split(copy_bytes(rule->pattern, strcspn(rule->pattern, "[\\")), "*?");
    const char *tail = rule->pattern + strlen(rule->pattern);
    while (tail > rule->pattern && !strchr("*?[]\\", tail[-1]))
        tail--;
    const char *best = tail;
    each (piece, pieces)
        if (!*best || rules_under(rules, *piece) < rules_under(rules, best) ||
            (rules_under(rules, *piece) == rules_under(rules, best) &&
             strlen(*piece) > strlen(best)))
            best = *piece;
    return best;
}

static void index_rules(struct rules *rules)
{
    struct map lengths = {0};
    each (rule, rules->list) {
        const char *piece = rule_is_literal(rule) ? rule->pattern : rarest_piece(rules, rule);
        struct map *index = rule_is_literal(rule) ? &rules->by_name : &rules->by_piece;
        push(map_value(index, piece, rule_list), rule);
        if (!rule_is_literal(rule) && map_add(&lengths, format("%zu", strlen(piece))))
            push(&rules->piece_lengths, strlen(piece));
    }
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
        while (ends_with(line, "\\"))
            line = format("%.*s %s", (int)strlen(line) - 1, line,
                          next < lines.count ? content_of(lines.items[next++]) : "");
        read_line(rules, line, place);
    }
    index_rules(rules);
    return rules;
}

/* An operator's name may itself look like a glob. */
bool rule_matches(const struct rule *rule, const char *qualified_name)
{
    return strncmp(rule->pattern, qualified_name, rule->literal_length) == 0 &&
           is_of_label(rule->pattern) == is_of_label(qualified_name) &&
           (equal(rule->pattern, qualified_name) ||
            (!rule_is_literal(rule) && fnmatch(rule->pattern, qualified_name, 0) == 0));
}

enum fit fit_of(const struct rule *rule, const char *parameter_list)
{
    const char *whole = without_spaces(parameter_list ? parameter_list : "");
    const char *close = strrchr(whole, ')');
    if (!close)
        return FITS_NOT;
    const char *bare = copy_bytes(whole, (size_t)(close + 1 - whole));
    if (equal(rule->parameters, whole))
        return FITS_EXACTLY;
    if (equal(rule->parameters, bare))
        return FITS_BUT_FOR_QUALIFIERS;
    return fnmatch(rule->parameters, whole, 0) && fnmatch(rule->parameters, bare, 0) ? FITS_NOT
                                                                                     : FITS_AS_GLOB;
}

static void add_matches(rule_list *found, const rule_list *candidates, const char *name)
{
    for (size_t i = 0; candidates && i < candidates->count; i++)
        if (rule_matches(candidates->items[i], name))
            push(found, candidates->items[i]);
}

static int by_position(const void *a, const void *b)
{
    const struct rule *first = *(struct rule *const *)a, *second = *(struct rule *const *)b;
    return (first > second) - (first < second);
}

rule_list rules_matching(const struct rules *rules, strings names)
{
    rule_list found = {0};
    each (name, names) {
        add_matches(&found, map_get(&rules->by_name, *name), *name);
        char *text = rules->piece_lengths.count ? copy(*name) : NULL;
        size_t size = strlen(*name);
        each (length, rules->piece_lengths)
            for (size_t start = 0; start + *length <= size && (*length || !start); start++) {
                text[start + *length] = '\0';
                add_matches(&found, map_get(&rules->by_piece, text + start), *name);
                text[start + *length] = (*name)[start + *length];
            }
    }
    sort_list(found, by_position);
    size_t kept = 0;
    each (rule, found)
        if (!kept || found.items[kept - 1] != *rule)
            found.items[kept++] = *rule;
    found.count = kept;
    return found;
}

/* One file from `nvgen tune` serves all of a program's libraries. */
static bool skips_in_another_library(const struct rule *rule, strings libraries)
{
    if (!is_of_label(rule->pattern) || rule->settings.kind != KIND_SKIP)
        return false;
    const char *label = rule->pattern + strlen(LABEL_MARK), *end = strstr(label, "::");
    return end && end < rule->pattern + rule->literal_length &&
           index_of(libraries.items, copy_bytes(label, (size_t)(end - label))) < 0;
}

bool has_idle_rules(const struct rules *rules)
{
    each (rule, rules->list)
        if (!rule->matched)
            return !rules->is_shipped;
    return false;
}

static const char *advice_for(const struct rule *rule, const char *written,
                              const struct candidates *candidates)
{
    strings pool = is_of_label(rule->pattern) ? candidates->labels : candidates->names;
    if (rule->parameters) {
        strings overloads = {0};
        each (overload, candidates->overloads)
            if (fnmatch(format("%s(*", rule->pattern), *overload, 0) == 0)
                push(&overloads, *overload);
        pool = overloads.count ? overloads : candidates->overloads;
    }
    strings found = nearest(pool, written);
    return found.count ? format("the nearest %s '%s'", found.count > 1 ? "are" : "is",
                                printable(join(found, "', '")))
                       : "'nvgen list --all' shows the names in scope";
}

void warn_of_idle_rules(const struct rules *rules, const struct candidates *candidates)
{
    enum { MOST_ADVISED = 20 }; /* each takes a look at every name */
    unsigned advised = 0;
    bool matched = rules->is_shipped;
    each (rule, rules->list) {
        matched |= rule->matched || skips_in_another_library(rule, candidates->libraries);
        if (rule + 1 < rules->list.items + rules->list.count &&
            rule[1].place.line == rule->place.line)
            continue; /* another alternative of the same braces follows */
        const char *written =
            format("%s%s", rule->pattern, rule->parameters ? rule->parameters : "");
        if (!matched)
            warning_at(rule->place, "'%s' matches nothing; %s", printable(written),
                       advice_for(rule, written,
                                  advised++ < MOST_ADVISED ? candidates : &(struct candidates){0}));
        matched = rules->is_shipped;
    }
}
