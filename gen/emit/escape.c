#include "emit/escape.h"

#include <ctype.h>

void escape_string(buffer *out, const char *text)
{
    push(out, '"');
    for (const char *at = text; *at; at++)
        if (*at == '"' || *at == '\\' || (*at == '?' && at > text && at[-1] == '?')) /* trigraphs */
            appendf(out, "\\%c", *at);
        else if (isprint((unsigned char)*at))
            push(out, *at);
        else
            appendf(out, "\\%03o", (unsigned char)*at);
    push(out, '"');
}

void escape_comment(buffer *out, const char *text)
{
    for (const char *at = printable(text); *at; at++) {
        push(out, *at);
        if (starts_with(at, "*/") || starts_with(at, "/*") || starts_with(at, "??"))
            push(out, ' ');
    }
}

static bool needs_quoting(char byte)
{
    return isspace((unsigned char)byte) || strchr("\"'\\", byte);
}

bool is_plain_argument(const char *text)
{
    const char *at = text;
    while (*at && !needs_quoting(*at))
        at++;
    return *text && !*at;
}

void escape_argument(buffer *out, const char *text)
{
    if (is_plain_argument(text)) {
        append(out, text);
        return;
    }
    push(out, '"');
    for (; *text; text++)
        appendf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    push(out, '"');
}

/* Make halves a run of backslashes before a byte that needs one, and leaves any other run alone. */
void escape_make(buffer *out, const char *text)
{
    for (size_t run = 0; *text; text++) {
        if (*text == '$')
            push(out, '$');
        else if (strchr(" \t#:", *text))
            appendf(out, "%.*s\\", (int)run, text - run);
        run = *text == '\\' ? run + 1 : 0;
        push(out, *text);
    }
}
