/* A guard or a phase must not part a pragma from its statement, nor go into offloaded code. The
 * syntax tree has no pragmas, so they are found in each file's text, and behind each macro whose
 * definition leads to _Pragma. A pragma governs all from its start to the code after it. One in a
 * skipped branch still counts for placing, since the copy may be compiled with that branch. */
#include "parse/pragmas.h"

#include "parse/code.h"

#include <ctype.h>

struct macro {
    CXCursor definition;
    bool is_read;
    const char *pragma; /* the texts that lead to its _Pragma, or null */
};

static const char *end_of_line(const char *at)
{
    while (*at && *at != '\n')
        at += starts_with(at, "\\\r\n") ? 3 : starts_with(at, "\\\n") ? 2 : 1;
    return at;
}

static const char *end_of_group(const char *at)
{
    for (int depth = 0; *at;) {
        depth += (*at == '(') - (*at == ')');
        at++;
        if (!depth)
            break;
    }
    return at;
}

/* A clause's name is in lower case, and a macro's is not. */
static strings directive_words(const char *at)
{
    strings words = {0};
    while (*at && !starts_with(at, "//")) {
        const char *start = at = skip_comments(at);
        while (is_name_byte(*at))
            at++;
        if (at > start)
            push(&words, copy_bytes(start, (size_t)(at - start)));
        if (at > start && islower((unsigned char)*start) && at[strspn(at, " \t")] == '(')
            at = end_of_group(at + strspn(at, " \t"));
        else
            at += at == start && *at;
    }
    return words;
}

bool says(const struct pragma *pragma, const char *words)
{
    const char *list = format(" %s ", words);
    each (word, pragma->words)
        if (is_listed(list, *word, strlen(*word)))
            return true;
    return false;
}

static void add_pragma(struct file *file, const char *start, const char *end, const char *text)
{
    const char *next = skip_comments(end);
    while (*next == '#')
        next = skip_comments(end_of_line(next));
    struct pragma pragma = {.start = (unsigned)(start - file->text),
                            .next = (unsigned)(next - file->text),
                            .text = text,
                            .words = directive_words(text)};
    if (says(&pragma, "omp acc unroll nounroll simd loop ivdep"))
        push(&file->pragmas, pragma);
}

static const char *pragma_behind(struct parser *parser, const char *name)
{
    struct macro *macro = map_get(&parser->macro_definitions, name);
    if (!macro)
        return equal(name, "_Pragma") ? "" : NULL;
    unsigned offset;
    const struct file *file =
        macro->is_read ? NULL
                       : file_at(parser, clang_getCursorLocation(macro->definition), &offset);
    macro->is_read = true;
    if (!file)
        return macro->pragma;
    const char *start = file->text + offset + strlen(name);
    const char *text = copy_bytes(start, (size_t)(end_of_line(start) - start));
    strings names = split(text, " \t\r\n\\(),;{}");
    each (inner, names) {
        const char *found = pragma_behind(parser, *inner);
        if (found)
            macro->pragma = format("%s\n%s", macro->pragma ? macro->pragma : text, found);
    }
    return macro->pragma;
}

void note_macro(struct parser *parser, CXCursor cursor)
{
    if (cursor.kind == CXCursor_MacroDefinition) {
        struct macro *macro = NEW(struct macro);
        macro->definition = cursor;
        *map_slot(&parser->macro_definitions, name_of(cursor)) = macro;
    }
    unsigned offset;
    struct file *file = cursor.kind == CXCursor_MacroExpansion
                            ? file_at(parser, clang_getCursorLocation(cursor), &offset)
                            : NULL;
    const char *name = file && file->source.in_scope ? name_of(cursor) : NULL;
    const char *text = name ? pragma_behind(parser, name) : NULL;
    if (!text)
        return;
    const char *start = file->text + offset, *open = start + strlen(name);
    open += strspn(open, " \t");
    const char *end = *open == '(' ? end_of_group(open) : open;
    add_pragma(file, start, end, format("%s\n%.*s", text, (int)(end - open), open));
}

void read_pragmas(struct file *file)
{
    for (const char *word = file->text; (word = strstr(word, "pragma")); word++) {
        const char *start = word;
        while (start > file->text && strchr(" \t#", start[-1]))
            start--;
        if ((start > file->text && start[-1] != '\n') ||
            !memchr(start, '#', (size_t)(word - start)))
            continue;
        const char *end = end_of_line(word);
        add_pragma(file, start, end, copy_bytes(word, (size_t)(end - word)));
    }
    each (pragma, file->pragmas) {
        pragma->is_inactive = is_skipped(&file->source, pragma->start);
        each (other, file->pragmas)
            if (other->start == pragma->next)
                pragma->next = other->next;
    }
}

bool governs(const struct pragma *pragma, unsigned offset)
{
    return pragma->start <= offset && offset <= pragma->next;
}

bool takes_statement(const struct pragma *pragma)
{
    if (says(pragma, "parallel kernels serial atomic"))
        return true;
    return !says(pragma, "barrier taskwait taskyield flush cancel cancellation depobj scan interop "
                         "error nothing threadprivate requires declare routine enter exit update "
                         "cache init shutdown set") &&
           !(says(pragma, "wait") && !says(pragma, "data")) &&
           !(says(pragma, "ordered") && says(pragma, "depend doacross"));
}

bool offloads_statement(const struct pragma *pragma)
{
    return !pragma->is_inactive &&
           (says(pragma, "acc") ? says(pragma, "parallel kernels serial")
                                : says(pragma, "omp") && says(pragma, "target") &&
                                      !says(pragma, "data update declare"));
}
