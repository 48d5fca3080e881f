#include "plan/words.h"

#include "plan/color.h"

const char *const kind_names[] = {"", "scoped", "unique", "mark", "skip", NULL};
const char *const level_names[] = {"", "user", "api", "internal", "all", NULL};

/* The kinds come first and in their order, then the other words that take no value. */
enum word {
    SCOPED,
    UNIQUE,
    MARK,
    SKIP,
    FILE_WORD,
    DOMAIN,
    CATEGORY,
    LEVEL,
    COLOR,
    LABEL,
    NAME,
    PREFIX
};
static const char *const words[] = {"scoped", "unique",   "mark",  "skip",  "file",
                                    "domain", "category", "level", "color", "label",
                                    "name",   "prefix",   NULL};

enum { LONGEST_VALUE = 4096 };

struct scanner {
    const char *start, *at;
    struct place place;
};

struct item {
    const char *word, *value; /* the value is null if there is no '=' */
    struct place place, value_place;
};

static struct place here(const struct scanner *scanner)
{
    struct place place = scanner->place;
    place.column += (unsigned)(scanner->at - scanner->start);
    return place;
}

/* Text pasted from a web page has no-break spaces. */
static size_t space_at(const char *at)
{
    return starts_with(at, "\xC2\xA0") ? 2 : *at && strchr(" \t\f\v", *at);
}

static void skip_spaces(struct scanner *scanner)
{
    while (space_at(scanner->at))
        scanner->at += space_at(scanner->at);
}

static const char *scan_bare(struct scanner *scanner)
{
    const char *start = scanner->at;
    while (*scanner->at && !space_at(scanner->at) && !strchr("=,", *scanner->at))
        scanner->at++;
    return as_utf8(copy_bytes(start, (size_t)(scanner->at - start)));
}

/* Null after an error. */
static const char *scan_quoted(struct scanner *scanner)
{
    struct place opening = here(scanner);
    char quote = *scanner->at++;
    buffer value = {0};
    for (; *scanner->at != quote; scanner->at++) {
        if (!*scanner->at) {
            error_at(opening, "this quote is never closed");
            return NULL;
        }
        if (*scanner->at == '\\' && (scanner->at[1] == quote || scanner->at[1] == '\\'))
            scanner->at++;
        push(&value, *scanner->at);
    }
    scanner->at++;
    return as_utf8(text_of(value));
}

static const char *scan_value(struct scanner *scanner, const struct item *item)
{
    if (*scanner->at == '"' || *scanner->at == '\'')
        return scan_quoted(scanner);
    if (starts_with(scanner->at, "\u201C") || starts_with(scanner->at, "\u2018")) {
        error_at(here(scanner), "these are typographic quotes; write plain ones (\")");
        return NULL;
    }
    const char *value = scan_bare(scanner);
    if (*value && *scanner->at != '=')
        return value;
    error_at(item->place, "'%s=' needs a value; one that holds '=' or ',' goes in quotes",
             printable(item->word));
    return NULL;
}

/* False at the end, and after an error that leaves the rest unreadable. */
static bool scan_item(struct scanner *scanner, struct item *item)
{
    for (skip_spaces(scanner); *scanner->at == ','; skip_spaces(scanner))
        scanner->at++;
    if (!*scanner->at || *scanner->at == '#' || starts_with(scanner->at, "//"))
        return false;
    *item = (struct item){.place = here(scanner)};
    item->word = scan_bare(scanner);
    skip_spaces(scanner);
    if (*scanner->at != '=')
        return true;
    scanner->at++;
    skip_spaces(scanner);
    item->value_place = here(scanner);
    item->value = scan_value(scanner, item);
    return item->value;
}

const char *name_fault(const char *name)
{
    if (!*name)
        return "is empty";
    if (strchr(name, '/'))
        return "holds a '/'";
    return equal(printable(name), as_utf8(name)) ? NULL : "holds a control character";
}

static void report_unknown(const struct item *item)
{
    const char *hint = suggest(words, item->word);
    if (index_of(level_names + 1, item->word) >= 0)
        hint = format("; did you mean 'level=%s'?", item->word);
    error_at(item->place, "unknown word '%s'%s", printable(item->word),
             hint ? hint : format("; the words are %s", join(strings_from(words), ", ")));
}

static enum level read_level(const struct item *item)
{
    int level = index_of(level_names + 1, item->value) + 1;
    const char *hint = level ? NULL : suggest(level_names + 1, item->value);
    if (!level)
        error_at(item->value_place, "'%s' is not a level%s", printable(item->value),
                 hint ? hint : "; the levels are user, api, internal and all");
    return (enum level)level;
}

static void apply_value(struct settings *settings, enum word word, const struct item *item)
{
    if (strlen(item->value) > LONGEST_VALUE)
        error_at(item->value_place, "this value is longer than %d bytes", LONGEST_VALUE);
    else if ((word == NAME || word == PREFIX) && !settings->is_file)
        error_at(item->place, "'%s=' belongs after 'file', as in 'file %s=%s'", words[word],
                 words[word], printable(item->value));
    else if (word == NAME && name_fault(item->value))
        error_at(item->value_place, "the name %s; it is part of file names",
                 name_fault(item->value));
    else if (word == NAME)
        settings->name = item->value;
    else if (word == PREFIX)
        settings->prefix = item->value;
    else if (word == LABEL && settings->is_file)
        error_at(item->place, "a file has no label; 'name=' sets the first part of every label");
    else if (word == LABEL)
        settings->label = item->value;
    else if (word == DOMAIN && !*item->value)
        error_at(item->value_place, "the domain needs a name");
    else if (word == DOMAIN)
        settings->domain = item->value;
    else if (word == CATEGORY)
        settings->category = item->value;
    else if (word == LEVEL)
        settings->level = read_level(item);
    else
        settings->color = read_color(item->value, item->value_place);
}

static void apply(struct settings *settings, enum word word, const struct item *item, bool first)
{
    if (word > FILE_WORD && item->value)
        apply_value(settings, word, item);
    else if (word > FILE_WORD)
        error_at(item->place, "'%s' needs a value, as in '%s=...'", words[word], words[word]);
    else if (item->value)
        error_at(item->place, "'%s' takes no value", words[word]);
    else if (word == FILE_WORD && !first)
        error_at(item->place, "'file' must be the first word");
    else if (word != FILE_WORD && settings->kind)
        error_at(item->place, "'%s' contradicts '%s'; keep one", words[word],
                 kind_names[settings->kind]);
    else if (word != FILE_WORD)
        settings->kind = (enum kind)(KIND_SCOPED + word);
    settings->is_file |= word == FILE_WORD;
}

struct settings read_words(const char *text, struct place place)
{
    struct settings settings = {0};
    struct scanner scanner = {text, text, place};
    bool seen[COUNT(words)] = {false}, first = true;
    for (struct item item; scan_item(&scanner, &item); first = false) {
        int word = index_of(words, item.word);
        if (word < 0) {
            report_unknown(&item);
            continue;
        }
        if (seen[word])
            error_at(item.place, "'%s' is given twice; keep one", words[word]);
        else
            apply(&settings, (enum word)word, &item, first);
        seen[word] = true;
    }
    return settings;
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
    OVERRIDE(name);
    OVERRIDE(prefix);
#undef OVERRIDE
}
