#include "plan/terms.h"

static struct term *scan_term(struct scanner *scanner, bool to_space)
{
    struct term *term = NEW(struct term);
    term->place = here(scanner);
    term->code = scan_code(scanner, to_space);
    return term->code ? term : NULL;
}

static bool closes(struct scanner *scanner)
{
    if (*scanner->at != ')')
        error_at(here(scanner), "a ')' is missing here");
    return *scanner->at == ')' && scanner->at++;
}

/* After a comma, a word with '=' is the annotation's next one. */
static bool list_goes_on(struct scanner *scanner)
{
    if (!skip_byte(scanner, ','))
        return false;
    struct scanner ahead = *scanner;
    return *scan_bare(&ahead, "=,(#") && !skip_byte(&ahead, '=');
}

terms *scan_fields(struct scanner *scanner, const char *word)
{
    terms *fields = NEW(terms);
    do {
        struct term field = {.place = here(scanner)};
        field.code = field.name = scan_bare(scanner, "=,(");
        bool is_name = *field.name && !field.name[name_length(field.name)];
        if (equal(field.name, "*")) {
            field.code = NULL;
        } else if (!is_name || *scanner->at == '=') {
            error_at(field.place, "'%s=' takes parameters, NAME(EXPR) or '*', with commas between",
                     word);
            return NULL;
        } else if (skip_byte(scanner, '(')) {
            const struct term *value = scan_term(scanner, false);
            if (!value || !closes(scanner))
                return NULL;
            field = (struct term){field.name, value->code, value->place, NULL};
        }
        push(fields, field);
    } while (list_goes_on(scanner));
    return fields;
}

const struct term *scan_span(struct scanner *scanner)
{
    struct place place = here(scanner);
    const char *name = scan_bare(scanner, "=,(");
    if (!*name || !skip_byte(scanner, '(')) {
        error_at(place, "a span has a name and a key, as in buffer(result)");
        return NULL;
    }
    struct term *span = scan_term(scanner, false);
    if (!span || (skip_byte(scanner, ',') && !(span->count = scan_term(scanner, false))))
        return NULL;
    span->name = name;
    return closes(scanner) ? span : NULL;
}

const struct term *scan_expression(struct scanner *scanner)
{
    if (!at_quote(scanner))
        return scan_term(scanner, true);
    const char *quote = scanner->at;
    const char *text = scan_quoted(scanner);
    if (!text)
        return NULL;
    struct scanner inside = scanner_inside(*scanner, quote + 1, text);
    const struct term *term = scan_term(&inside, false);
    if (term && *inside.at)
        error_at(here(&inside), "this '%c' has no place in the expression", *inside.at);
    return *inside.at ? NULL : term;
}
