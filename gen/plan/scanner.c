#include "plan/scanner.h"

struct place here(const struct scanner *scanner)
{
    size_t offset = (size_t)(scanner->at - scanner->start);
    struct fold line = {0, scanner->place};
    each (fold, scanner->folds)
        if (fold->offset <= offset)
            line = *fold;
    line.place.column += (unsigned)(offset - line.offset);
    return line.place;
}

void skip_line(struct scanner *scanner)
{
    const char *end = scanner->at + strlen(scanner->at);
    each (fold, scanner->folds)
        if (fold->offset > (size_t)(scanner->at - scanner->start) &&
            fold->offset < (size_t)(end - scanner->start))
            end = scanner->start + fold->offset;
    scanner->at = end;
}

struct scanner scanner_inside(struct scanner outer, const char *from, const char *text)
{
    outer.at = from;
    struct scanner inside = {.start = text, .at = text, .place = here(&outer)};
    size_t offset = (size_t)(from - outer.start);
    each (fold, outer.folds)
        if (fold->offset > offset)
            push(&inside.folds, {fold->offset - offset, fold->place});
    return inside;
}

/* Text pasted from a web page has no-break spaces. */
static size_t space_at(const char *at)
{
    return starts_with(at, "\xC2\xA0") ? 2 : *at && strchr(" \t\f\v", *at);
}

void skip_spaces(struct scanner *scanner)
{
    while (space_at(scanner->at))
        scanner->at += space_at(scanner->at);
}

bool skip_byte(struct scanner *scanner, char byte)
{
    skip_spaces(scanner);
    if (*scanner->at != byte)
        return false;
    scanner->at++;
    skip_spaces(scanner);
    return true;
}

const char *scan_bare(struct scanner *scanner, const char *stops)
{
    const char *start = scanner->at;
    while (*scanner->at && !space_at(scanner->at) && !strchr(stops, *scanner->at))
        scanner->at++;
    return as_utf8(copy_bytes(start, (size_t)(scanner->at - start)));
}

bool at_quote(const struct scanner *scanner)
{
    return *scanner->at == '"' || *scanner->at == '\'' || starts_with(scanner->at, "\u201C") ||
           starts_with(scanner->at, "\u2018");
}

const char *scan_quoted(struct scanner *scanner)
{
    struct place opening = here(scanner);
    char quote = *scanner->at++;
    if (quote & 0x80) {
        error_at(opening, "these are typographic quotes; write plain ones (\")");
        return NULL;
    }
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

/* `awaited` has the closing bracket of each open one, the innermost last. */
static bool pair_brackets(const struct scanner *scanner, buffer *awaited)
{
    char byte = *scanner->at;
    if (strchr("([{", byte))
        push(awaited, byte == '(' ? ')' : byte == '[' ? ']' : '}');
    if (!strchr(")]}", byte) || !awaited->count || awaited->items[--awaited->count] == byte)
        return true;
    error_at(here(scanner), "a '%c' is missing here", awaited->items[awaited->count]);
    return false;
}

/* It goes into generated code, where it must not reach beyond its own parentheses. */
const char *scan_code(struct scanner *scanner, bool to_space)
{
    const char *start = scanner->at;
    struct place place = here(scanner);
    buffer awaited = {0};
    while (*scanner->at && (awaited.count || !(strchr(",)]}", *scanner->at) ||
                                               (to_space && space_at(scanner->at))))) {
        if (strchr(";#\\", *scanner->at) || starts_with(scanner->at, "//") ||
            starts_with(scanner->at, "/*")) {
            error_at(here(scanner), "an expression cannot hold this");
            return NULL;
        }
        if (at_quote(scanner)) {
            if (!scan_quoted(scanner))
                return NULL;
            continue;
        }
        if (!pair_brackets(scanner, &awaited))
            return NULL;
        scanner->at++;
    }
    if (awaited.count || scanner->at == start) {
        error_at(place, awaited.count ? "a bracket in this expression is never closed"
                                      : "an expression is missing here");
        return NULL;
    }
    return copy_bytes(start, (size_t)(scanner->at - start));
}
