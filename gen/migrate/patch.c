#include "migrate/patch.h"

#include "base/files.h"

enum { CONTEXT_LINES = 3 };

static size_t line_start(const char *text, size_t offset, const char *ends)
{
    while (offset && !strchr(ends, text[offset - 1]))
        offset--;
    return offset;
}

static size_t before_blanks(const char *text, size_t offset)
{
    while (offset && (text[offset - 1] == ' ' || text[offset - 1] == '\t'))
        offset--;
    return offset;
}

static const char *line_end_near(const char *text, size_t offset)
{
    const char *at = strpbrk(text + offset, "\r\n");
    at = at ? at : strpbrk(text, "\r\n");
    return at && starts_with(at, "\r\n") ? "\r\n" : at && *at == '\r' ? "\r" : "\n";
}

static const char *indentation_at(const char *text, size_t offset)
{
    const char *line = without_byte_order_mark(text + line_start(text, offset, "\r\n"));
    return copy_bytes(line, strspn(line, " \t"));
}

static bool starts_line(const char *text, size_t offset)
{
    const char *line = without_byte_order_mark(text + line_start(text, offset, "\r\n"));
    return line + strspn(line, " \t") == text + offset;
}

/* Lines for the place at an offset, all but the first with its indentation. */
static const char *spell_text(const char *all, size_t offset, struct text text)
{
    const char *indentation = indentation_at(all, offset);
    strings lines = {0}, comment = {0};
    if (text.code)
        push(&lines, text.code);
    if (text.comment.words.count)
        comment = lines_of_comment(text.comment, columns_of(indentation, strlen(indentation)));
    each (line, comment)
        push(&lines, *line);
    return lines.count ? join(lines, format("%s%s", line_end_near(all, offset), indentation))
                       : NULL;
}

struct edit replacement(buffer text, struct extent extent, struct text new_text)
{
    const char *all = text_of(text), *end = line_end_near(all, extent.end);
    size_t start = extent.start, next = extent.end + strspn(all + extent.end, " \t");
    bool ends_line = !all[next] || starts_with(all + next, end);
    const char *comment = spell_text(all, start, new_text);
    if (comment && !ends_line)
        comment =
            starts_with(all + next, "//") || starts_with(all + next, "/*")
                ? format("%s%s%s", comment, end, indentation_at(all, start))
            : starts_with(comment, "//") && !strstr(comment, "*/") && !strpbrk(comment, "\r\n")
                ? format("/*%s */ ", comment + 2)
                : format("%s%s%s", comment, end, indentation_at(all, start));
    if (comment || !ends_line)
        return (struct edit){start, comment ? comment : "", next - start};
    if (!starts_line(all, start)) {
        start = before_blanks(all, start);
        return (struct edit){start, "", next - start};
    }
    start = line_start(all, start, "\r\n");
    next += all[next] ? strlen(end) : 0;
    /* A blank line after it would now follow another, or a brace. */
    size_t blank = next + strspn(all + next, " \t"),
           before = start > strlen(end) ? start - strlen(end) : 0;
    if (starts_with(all + blank, end) && before && strchr("{\r\n", all[before - 1]))
        next = blank + strlen(end);
    return (struct edit){start, "", next - start};
}

struct edit comment_above(buffer text, unsigned offset, struct comment words)
{
    const char *all = text_of(text),
               *comment = spell_text(all, offset, (struct text){.comment = words});
    const char *next_line = format("%s%s", line_end_near(all, offset), indentation_at(all, offset));
    if (starts_line(all, offset))
        return (struct edit){offset, format("%s%s", comment, next_line), 0};
    size_t start = before_blanks(all, offset);
    return (struct edit){start, format("%s%s%s", next_line, comment, next_line), offset - start};
}

static strings lines_of(const char *text, size_t size)
{
    strings lines = {0};
    for (size_t at = 0, length; at < size; at += length) {
        const char *end = memchr(text + at, '\n', size - at);
        length = end ? (size_t)(end + 1 - text) - at : size - at;
        push(&lines, copy_bytes(text + at, length));
    }
    return lines;
}

/* Lines of the old text from `line` on, and those that replace them. */
struct change {
    size_t line, count;
    strings lines;
};

typedef LIST(struct change) changes;

/* Less the lines at either end that stay. */
static void add_change(changes *list, strings old, struct change change)
{
    while (change.count && change.lines.count &&
           equal(old.items[change.line], change.lines.items[0]))
        change.line++, change.count--, change.lines.items++, change.lines.count--;
    while (change.count && change.lines.count &&
           equal(old.items[change.line + change.count - 1],
                 change.lines.items[change.lines.count - 1]))
        change.count--, change.lines.count--;
    push(list, change);
}

static changes changes_of(buffer text, strings old, edits sorted)
{
    changes list = {0};
    size_t line = 0, offset = 0;
    for (size_t i = 0; i < sorted.count;) {
        while (line + 1 < old.count && offset + strlen(old.items[line]) <= sorted.items[i].offset)
            offset += strlen(old.items[line++]);
        size_t first = line, start = offset;
        edits group = {0};
        do {
            struct edit edit = sorted.items[i++];
            while (line < old.count && offset <= edit.offset + edit.removed)
                offset += strlen(old.items[line++]);
            edit.offset -= start;
            push(&group, edit);
        } while (i < sorted.count && sorted.items[i].offset < offset);
        buffer changed = apply_edits((buffer){text.items + start, offset - start, 0}, group);
        add_change(&list, old,
                   (struct change){first, line - first, lines_of(text_of(changed), changed.count)});
    }
    return list;
}

static void append_lines(buffer *out, char sign, strings lines, size_t from, size_t to)
{
    for (size_t i = from; i < to && i < lines.count; i++)
        appendf(out, "%c%s%s", sign, lines.items[i],
                ends_with(lines.items[i], "\n") ? "" : "\n\\ No newline at end of file\n");
}

void append_diff(buffer *out, const char *path, buffer text, edits list)
{
    strings old = lines_of(text_of(text), text.count);
    changes all = changes_of(text, old, sorted_edits(list));
    const char *tab = strchr(path, ' ') ? "\t" : "";
    appendf(out, "--- a/%s%s\n+++ b/%s%s\n", path, tab, path, tab);
    long shift = 0;
    for (size_t i = 0; i < all.count;) {
        size_t first = all.items[i].line > CONTEXT_LINES ? all.items[i].line - CONTEXT_LINES : 0;
        size_t done = first;
        long growth = 0;
        buffer hunk = {0};
        do {
            const struct change *change = &all.items[i++];
            append_lines(&hunk, ' ', old, done, change->line);
            done = change->line + change->count;
            append_lines(&hunk, '-', old, change->line, done);
            append_lines(&hunk, '+', change->lines, 0, change->lines.count);
            growth += (long)change->lines.count - (long)change->count;
        } while (i < all.count && all.items[i].line <= done + 2 * CONTEXT_LINES);
        size_t end = done + CONTEXT_LINES < old.count ? done + CONTEXT_LINES : old.count;
        append_lines(&hunk, ' ', old, done, end);
        appendf(out, "@@ -%zu,%zu +%ld,%ld @@\n%s", first + 1, end - first, (long)first + 1 + shift,
                (long)(end - first) + growth, text_of(hunk));
        shift += growth;
    }
}
