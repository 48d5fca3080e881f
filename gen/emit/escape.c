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
    while (*text && !needs_quoting(*text))
        text++;
    return !*text;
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

void escape_make(buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '$')
            push(out, '$');
        else if (strchr(" \t#:", *text))
            push(out, '\\');
        push(out, *text);
    }
}
