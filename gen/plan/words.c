#include "plan/words.h"

#include "plan/color.h"
#include "plan/terms.h"

const char *const kind_names[] = {"", "scoped", "unique", "mark", "skip", NULL};
const char *const level_names[] = {"", "user", "api", "internal", "all", NULL};

/* In groups: the kinds in their order, `file`, expressions, texts, and texts for `file` alone. */
enum word {
    SCOPED,
    UNIQUE,
    MARK,
    SKIP,
    FILE_WORD,
    ARGS,
    SHOW,
    BEGIN,
    END,
    WHEN,
    BYTES,
    DOMAIN,
    CATEGORY,
    LEVEL,
    COLOR,
    LABEL,
    STRUCTORS,
    POINTERS,
    ALSO,
    NAME,
    PREFIX,
    HEADER,
    LIBRARY,
    PACKAGE
};
static const char *const words[] = {
    "scoped", "unique", "mark",   "skip",     "file",    "args",  "show",  "begin",     "end",
    "when",   "bytes",  "domain", "category", "level",   "color", "label", "structors", "pointers",
    "also",   "name",   "prefix", "header",   "library", "pkg",   NULL};

enum { LONGEST_VALUE = 4096 };

struct reader {
    struct scanner scanner;
    struct settings settings;
    bool in_rules;
    bool seen[COUNT(words)];
    unsigned count;
};

const char *name_fault(const char *name)
{
    if (!*name)
        return "is empty";
    if (strchr(name, '/'))
        return "holds a '/'";
    return equal(printable(name), as_utf8(name)) ? NULL : "holds a control character";
}

static void report_unknown(const char *word, struct place place)
{
    const char *hint = suggest(words, word);
    if (index_of(level_names + 1, word) >= 0)
        hint = format("; did you mean 'level=%s'?", word);
    error_at(place, "unknown word '%s'%s", printable(word),
             hint ? hint : format("; the words are %s", join(strings_from(words), ", ")));
}

static enum level read_level(const char *value, struct place place)
{
    int level = index_of(level_names + 1, value) + 1;
    const char *hint = level ? NULL : suggest(level_names + 1, value);
    if (!level)
        error_at(place, "'%s' is not a level%s", printable(value),
                 hint ? hint : "; the levels are user, api, internal and all");
    return (enum level)level;
}

static enum answer read_answer(const char *value, struct place place)
{
    int answer = index_of((const char *const[]){"yes", "no", NULL}, value) + 1;
    if (!answer)
        error_at(place, "'%s' is neither yes nor no", printable(value));
    return (enum answer)answer;
}

static const char *scan_text(struct scanner *scanner, enum word word, struct place place)
{
    if (at_quote(scanner))
        return scan_quoted(scanner);
    const char *value = scan_bare(scanner, word == ALSO || word >= HEADER ? "=" : "=,");
    if (*value && *scanner->at != '=')
        return value;
    error_at(place, "'%s=' needs a value; one that holds '=' or ',' goes in quotes", words[word]);
    return NULL;
}

static bool read_text(struct reader *reader, enum word word, struct place place)
{
    struct settings *settings = &reader->settings;
    const char **texts[] = {[DOMAIN] = &settings->domain,  [CATEGORY] = &settings->category,
                            [LABEL] = &settings->label,    [ALSO] = &settings->also,
                            [NAME] = &settings->name,      [PREFIX] = &settings->prefix,
                            [HEADER] = &settings->header,  [LIBRARY] = &settings->library,
                            [PACKAGE] = &settings->package};
    struct place value_place = here(&reader->scanner);
    const char *value = scan_text(&reader->scanner, word, place);
    if (!value)
        return false;
    if (strlen(value) > LONGEST_VALUE)
        error_at(value_place, "this value is longer than %d bytes", LONGEST_VALUE);
    else if (word >= HEADER && !reader->in_rules)
        error_at(place, "'%s=' belongs in a rules file", words[word]);
    else if (word >= NAME && !settings->is_file)
        error_at(place, "'%s=' belongs after 'file', as in 'file %s=%s'", words[word], words[word],
                 printable(value));
    else if (word == NAME && name_fault(value))
        error_at(value_place, "the name %s; it is part of file names", name_fault(value));
    else if (word == LABEL && settings->is_file)
        error_at(place, "a file has no label; 'name=' sets the first part of every label");
    else if (word == LABEL && (equal(value, "::") || (!*value && settings->phase)))
        error_at(value_place, "this label is empty; write 'label=::TEXT' for the label TEXT");
    else if (!*value && (word == DOMAIN || word >= HEADER))
        error_at(value_place, "'%s=' cannot be empty", words[word]);
    else if (word == LEVEL)
        settings->level = read_level(value, value_place);
    else if (word == POINTERS)
        settings->pointers = read_answer(value, value_place);
    else if (word == STRUCTORS)
        settings->structors = read_answer(value, value_place);
    else if (word == COLOR)
        settings->color = read_color(value, value_place);
    else
        *texts[word] = value;
    return true;
}

static bool read_expressions(struct reader *reader, enum word word)
{
    struct settings *settings = &reader->settings;
    if (word == ARGS)
        return (settings->args = scan_fields(&reader->scanner, words[word]));
    if (word == SHOW)
        return (settings->show = scan_fields(&reader->scanner, words[word]));
    if (word == WHEN)
        return (settings->when = scan_expression(&reader->scanner));
    if (word == BYTES)
        return (settings->bytes = scan_expression(&reader->scanner));
    const struct term *span = scan_span(&reader->scanner);
    if (span && word == END) {
        settings->ends = settings->ends ? settings->ends : NEW(terms);
        push(settings->ends, *span);
    } else {
        settings->begin = span;
    }
    return span;
}

static void read_switch(struct reader *reader, enum word word, struct place place)
{
    struct settings *settings = &reader->settings;
    if (word == FILE_WORD && reader->count)
        error_at(place, "'file' must be the first word");
    else if (word != FILE_WORD && settings->kind)
        error_at(place, "'%s' contradicts '%s'; keep one", words[word], kind_names[settings->kind]);
    else if (word != FILE_WORD)
        settings->kind = (enum kind)(KIND_SCOPED + word);
    settings->is_file |= word == FILE_WORD;
}

static bool read_phase(struct reader *reader, struct place place, bool has_value)
{
    struct scanner *scanner = &reader->scanner;
    if (reader->count || reader->in_rules) {
        error_at(place, "'phase' starts an annotation of its own, between a body's statements");
        return false;
    }
    bool quoted = at_quote(scanner);
    const char *name = quoted ? scan_quoted(scanner) : scan_bare(scanner, "=,");
    if (name && (!*name || has_value || skip_byte(scanner, '=') || strlen(name) > LONGEST_VALUE))
        error_at(place, "a phase has a name, as in 'phase build'; 'phase end' ends it");
    else if (name)
        reader->settings.phase = !quoted && strcasecmp(name, "end") == 0 ? "" : name;
    return reader->settings.phase;
}

static bool suits_phase(const struct settings *settings, enum word word, struct place place)
{
    bool is_for_beginning = word == ARGS || word == SHOW || word == WHEN || word == LABEL;
    if (is_for_beginning && !*settings->phase)
        error_at(place, "'phase end' opens no range, so it takes no '%s='", words[word]);
    else if (!is_for_beginning && (word < DOMAIN || word > COLOR))
        error_at(place, "a phase takes only label=, domain=, category=, level=, color=, when=, "
                        "show= and args=");
    else
        return true;
    return false;
}

/* False after an error that leaves the rest unreadable. */
static bool read_word(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct place place = here(scanner);
    const char *text = scan_bare(scanner, "=,");
    bool has_value = skip_byte(scanner, '=');
    int index = index_of(words, text);
    enum word word = (enum word)index;
    if (strcasecmp(text, "phase") == 0)
        return read_phase(reader, place, has_value);
    if (index >= 0 && reader->settings.phase && !suits_phase(&reader->settings, word, place))
        return false;
    if (index < 0)
        report_unknown(text, place);
    else if (reader->seen[word] && word != END)
        error_at(place, "'%s' is given twice; keep one", words[word]);
    else if (has_value && word <= FILE_WORD)
        error_at(place, "'%s' takes no value", words[word]);
    else if (!has_value && word > FILE_WORD)
        error_at(place, "'%s' needs a value, as in '%s=...'", words[word], words[word]);
    else if (reader->seen[word] = true, has_value)
        return word < DOMAIN ? read_expressions(reader, word) : read_text(reader, word, place);
    else
        read_switch(reader, word, place);
    return !has_value || (at_quote(scanner) ? scan_quoted(scanner) : scan_bare(scanner, ""));
}

struct settings scan_words(struct scanner text, bool in_rules)
{
    struct reader reader = {.scanner = text, .in_rules = in_rules};
    struct scanner *scanner = &reader.scanner;
    for (;;) {
        while (skip_byte(scanner, ','))
            continue;
        if (*scanner->at == '#' || starts_with(scanner->at, "//"))
            skip_line(scanner);
        else if (*scanner->at && read_word(&reader))
            reader.count++;
        else
            return reader.settings;
    }
}

struct settings read_words(const char *text, struct place place, bool in_rules)
{
    return scan_words((struct scanner){.start = text, .at = text, .place = place}, in_rules);
}

void override_settings(struct settings *settings, const struct settings *inner)
{
#define OVERRIDE(field) settings->field = inner->field ? inner->field : settings->field
    OVERRIDE(kind);
    OVERRIDE(level);
    OVERRIDE(color);
    OVERRIDE(domain);
    OVERRIDE(category);
    OVERRIDE(label);
    OVERRIDE(structors);
    OVERRIDE(pointers);
    OVERRIDE(also);
    OVERRIDE(args);
    OVERRIDE(show);
    OVERRIDE(ends);
    OVERRIDE(begin);
    OVERRIDE(when);
    OVERRIDE(bytes);
    OVERRIDE(name);
    OVERRIDE(prefix);
    OVERRIDE(header);
    OVERRIDE(library);
    OVERRIDE(package);
#undef OVERRIDE
}
