#include "parse/comment_lines.h"

#include "parse/clang.h"

/* Where the words begin, if the comment's line at `at` is an annotation. */
static const char *after_marker(const char *at)
{
    for (size_t skip = 1; skip; at += skip)
        skip = starts_with(at, "\xC2\xA0") ? 2 : strspn(at, " \t/*!<");
    if (strncasecmp(at, "nvgen", strlen("nvgen")) != 0)
        return NULL;
    at += strlen("nvgen");
    at += strspn(at, " \t");
    return *at == ':' && at[1] != ':' ? at + 1 : NULL;
}

static const char *after_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* A star that starts a line is a border only if every line has one. Otherwise it may be part of an
 * expression. */
static bool has_border(const char *at, const char *end)
{
    for (; at < end; at++) {
        const char *next = line_end_at(at) ? after_blanks(at + line_end_at(at)) : end;
        if (next < end && *next != '*' && !line_end_at(next))
            return false;
    }
    return true;
}

/* Past the comment's opening, with the marks that make it documentation. */
static const char *after_opening(const char *at)
{
    at += 1 + strspn(at + 1, at[1] == '*' ? "*" : "/");
    at += *at == '!';
    return at + (*at == '<');
}

text_lines lines_of_comment(const char *start, const char *end)
{
    text_lines lines = {0};
    if (start[1] == '*')
        for (end--; end > start + 2 && end[-1] == '*';)
            end--;
    const char *border = has_border(start, end) ? "*" : "";
    for (const char *at = start; at < end; at += line_end_at(at)) {
        const char *words = after_marker(at);
        struct text_line line = {.is_annotation = words && words <= end};
        at = at == start ? after_opening(at) : after_blanks(at) + strspn(after_blanks(at), border);
        line.start = at = line.is_annotation ? words : after_blanks(at);
        buffer text = {0};
        while (at < end && !line_end_at(at))
            if (splice_at(at))
                at += splice_at(at);
            else
                push(&text, *at++);
        line.text = text_of(text);
        push(&lines, line);
    }
    return lines;
}

/* A marker after a comment's opening is an example, or code that has been commented out. */
struct text_line buried_in(struct text_line line)
{
    for (const char *at = line.text; (at = strstr(at, " nvgen:")); at++) {
        const char *words = at + strlen(" nvgen:"), *before = at;
        while (before > line.text && *before == ' ')
            before--;
        if (*words != ':' && !strchr("/*!<", *before))
            return (struct text_line){line.start + (words - line.text), words, false};
    }
    return (struct text_line){0};
}
