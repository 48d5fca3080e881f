/* An input is the text after "nvgen:". It is read as an annotation, and as a rule's words. Its
 * further lines are those of the comment below. */
#include "harness.h"

#include "plan/continuation.h"
#include "plan/words.h"

static bool check_message(struct diagnostic said)
{
    assert(said.severity != NOTE && said.place.line && said.place.column);
    assert(equal(printable(said.text), said.text));
    return true;
}

/* As a compiler would read it, the code stays inside the parentheses that are put around it. */
static void check_code(const char *code)
{
    int depth = 0;
    char quote = 0;
    for (const char *at = code; *at; at++)
        if (quote) {
            quote = (char)(*at == quote ? 0 : quote);
            at += *at == '\\';
            assert(*at);
        } else {
            assert(!strchr(";#\\", *at) && !starts_with(at, "//") && !starts_with(at, "/*"));
            quote = (char)(*at == '"' || *at == '\'' ? *at : 0);
            depth += (*at == '(') - (*at == ')');
            assert(depth >= 0);
        }
    assert(*code && !depth && !quote);
}

static void check_term(const struct term *term)
{
    for (; term; term = term->count) {
        assert(!term->name || (*term->name && is_utf8(term->name)));
        if (term->code)
            check_code(term->code);
    }
}

static void check_terms(const terms *list)
{
    for (size_t i = 0; list && i < list->count; i++)
        check_term(&list->items[i]);
}

static void check_settings(struct settings settings)
{
    const char *texts[] = {settings.domain,  settings.category, settings.label,  settings.also,
                           settings.phase,   settings.name,     settings.prefix, settings.header,
                           settings.library, settings.package};
    for (size_t i = 0; i < COUNT(texts); i++)
        assert(!texts[i] || is_utf8(texts[i]));
    assert(settings.kind <= KIND_SKIP && settings.level <= LEVEL_ALL);
    assert(!settings.color || settings.color >> 24 == 0xFF);
    assert(!settings.name || (settings.is_file && !name_fault(settings.name)));
    check_terms(settings.args);
    check_terms(settings.ends);
    check_term(settings.begin);
    check_term(settings.when);
    check_term(settings.bytes);
}

void fuzz(buffer input)
{
    const char *line = copy_bytes(input.items, strcspn(input.items, "\r\n"));
    struct place place = {"input.h", 1, 1};
    watch_diagnostics(check_message);
    check_settings(read_words(line, place, false));
    check_settings(read_words(line, place, true));

    struct annotation annotation = {.text = line, .place = place};
    strings below = split(input.items + strlen(line), "\r\n");
    each (text, below)
        push(&annotation.below, {*text, {"input.h", 2, 1}});
    check_settings(read_annotation(&annotation));
    warn_if_buried(&annotation);
}
