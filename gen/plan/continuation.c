/* A formatter breaks a long comment at any space, and people write prose under an annotation. The
 * reader of words tells the two apart: a line continues the annotation if both together read with
 * no mistake. So does a line of key=value words alone, whose mistakes the user wants to hear of. A
 * line that ends inside a value is judged together with those that complete it.
 *
 * A formatter also refills a paragraph, which can leave an annotation's last words in front of
 * prose, or its marker behind prose. Nobody can know where the annotation ends then, so those words
 * have no effect and get a warning. */
#include "plan/continuation.h"

#include "plan/scanner.h"
#include "plan/words.h"

static const char blanks[] = " \t";

/* A scanner over the annotation's own line and so many of those below, with a space between. */
static struct scanner joined(const struct annotation *annotation, size_t lines)
{
    struct scanner scanner = {.place = annotation->place};
    buffer text = {0};
    append(&text, annotation->text);
    for (size_t i = 0; i < lines; i++) {
        while (text.count && strchr(blanks, text.items[text.count - 1]))
            text.items[--text.count] = '\0';
        append(&text, " ");
        push(&scanner.folds, {text.count, annotation->below.items[i].place});
        append(&text, annotation->below.items[i].text);
    }
    scanner.start = scanner.at = text_of(text);
    return scanner;
}

static bool is_sound(struct scanner scanner)
{
    hold_diagnostics();
    scan_words(scanner, false);
    return !end_hold().count;
}

/* The closing quote, or the text's end. */
static const char *closing_quote(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

/* Whether a blank at `at`, after that byte, lies inside a word: "key = value" or "show=a, b". */
static bool joins(char last, const char *at)
{
    at += strspn(at, blanks);
    return last == '=' || *at == '=' || (last == ',' && *at && at[name_length(at)] != '=');
}

/* Where the word at `at` ends, with its value. Null if the text ends before the value does. */
static const char *after_word(const char *at)
{
    char last = '=';
    for (int depth = 0; *at || depth > 0 || last == '='; at++) {
        if (!*at)
            return NULL;
        if (strchr(blanks, *at) && depth <= 0 && !joins(last, at))
            break;
        if (strchr("\"'", *at) && (depth > 0 || last == '=') && !*(at = closing_quote(at)))
            return NULL;
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (!strchr(blanks, *at))
            last = *at;
    }
    return at;
}

/* A phase's name is its value too. */
static bool ends_inside_value(const char *at)
{
    const char *last = at;
    while (at && *(at += strspn(at, blanks)))
        at = after_word(last = at);
    return !at || strcasecmp(join(split(last, blanks), ""), "phase") == 0;
}

/* A kind may stand among them. */
static bool has_only_keys(const char *at)
{
    bool has_key = false;
    for (; at && *(at += strspn(at, blanks)); at = after_word(at)) {
        size_t length = name_length(at);
        const char *end = after_word(at);
        bool is_key = length && at[length] == '=' && at[length + 1] != '=';
        if (is_key ? end && end[-1] == ';'
                   : at + length != end || index_of(kind_names, copy_bytes(at, length)) <= 0)
            return false;
        has_key |= is_key;
    }
    return has_key;
}

/* The text from the start of one line below, which counts from 1; or all of it for 0. */
static const char *from_line(struct scanner scanner, size_t line)
{
    return scanner.start + (line ? scanner.folds.items[line - 1].offset : 0);
}

/* The first line from that one on at whose end no value is open. */
static size_t completed(const struct annotation *annotation, size_t line)
{
    size_t last = line;
    for (; last < annotation->below.count; last++) {
        struct scanner scanner = joined(annotation, last);
        bool is_open = *annotation->below.items[last].text == '=' ||
                       ends_inside_value(from_line(scanner, line));
        if (!is_open || is_sound(scanner))
            break;
    }
    return last;
}

/* A remark in parentheses would read as the expression of a list's last field. */
static size_t count_continuations(const struct annotation *annotation)
{
    size_t taken = completed(annotation, 0);
    while (taken < annotation->below.count) {
        size_t last = completed(annotation, taken + 1);
        struct scanner scanner = joined(annotation, last);
        const char *added = from_line(scanner, taken + 1);
        if (*added == '(' || !(has_only_keys(added) || is_sound(scanner)))
            break;
        taken = last;
    }
    return taken;
}

/* Cuts the scanner's text after the word at `at`, and gives that word; or null if it has no end. */
static const char *cut_after_word(struct scanner *scanner, const char *at)
{
    at += strspn(at, blanks);
    const char *end = after_word(at);
    if (!end)
        return NULL;
    scanner->start = scanner->at = copy_bytes(scanner->start, (size_t)(end - scanner->start));
    return copy_bytes(at, (size_t)(end - at));
}

static size_t end_column(struct comment_line line)
{
    return line.place.column + strlen(line.text);
}

/* Prose may well start with "mark" or "skip". A formatter has put such a word there only if it did
 * not fit on the line above, which it then would have made longer than this one. */
static void warn_if_run_in(const struct annotation *annotation, size_t taken)
{
    struct comment_line line = annotation->below.items[taken];
    struct comment_line above = taken ? annotation->below.items[taken - 1]
                                      : (struct comment_line){annotation->text, annotation->place};
    struct scanner scanner = joined(annotation, completed(annotation, taken + 1));
    const char *word = cut_after_word(&scanner, from_line(scanner, taken + 1));
    if (!word || *word == '(' || !is_sound(scanner))
        return;
    if (word[name_length(word)] == '=' || end_column(above) + strlen(word) >= end_column(line))
        warning_at(line.place,
                   "'%s' is no part of the annotation above, since other text follows it; give it "
                   "a line of its own, or put an empty comment line above this one",
                   printable(word));
}

struct settings read_annotation(const struct annotation *annotation)
{
    size_t taken = count_continuations(annotation);
    if (taken < annotation->below.count)
        warn_if_run_in(annotation, taken);
    return scan_words(joined(annotation, taken), false);
}

const char *whole_text(const struct annotation *annotation)
{
    return joined(annotation, count_continuations(annotation)).start;
}

void warn_if_buried(const struct annotation *annotation)
{
    struct scanner scanner = joined(annotation, annotation->below.count);
    const char *word = cut_after_word(&scanner, scanner.start);
    if (word && (equal(word, "phase") || is_sound(scanner)))
        warning_at(annotation->place,
                   "this is no annotation, since other text stands before 'nvgen:'; give it a line "
                   "of its own, or put it in quotes if it is prose");
}
