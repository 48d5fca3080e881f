#include "base/lexer.h"

#include <ctype.h>

/* Past an escaped character, or a spliced line end. */
static const char *after_byte(const char *at)
{
    return *at != '\\' || !at[1] ? at + 1 : starts_with(at + 1, "\r\n") ? at + 3 : at + 2;
}

const char *skip_blanks(const char *at, bool across_lines)
{
    for (;;)
        if (isspace((unsigned char)*at) && (across_lines || (*at != '\n' && *at != '\r')))
            at++;
        else if (*at == '\\' && (at[1] == '\n' || at[1] == '\r'))
            at = after_byte(at);
        else if (*at == '/' && at[1] == '*')
            at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
        else if (*at == '/' && at[1] == '/')
            while (*(at += strcspn(at, "\r\n\\")) == '\\')
                at = after_byte(at);
        else
            return at;
}

struct word word_at(const char *start)
{
    const char *at = start + (*start != '\0');
    if (*start == '"' || *start == '\'') {
        while (*at && *at != *start && *at != '\n')
            at = after_byte(at);
        at += *at == *start;
    } else if (is_name_byte(*start)) {
        while (is_name_byte(*at) || (*at == '\'' && isdigit((unsigned char)*start)))
            at++;
        if (*at == '"' && is_listed(" R LR uR UR u8R ", start, (size_t)(at - start))) {
            const char *closer = format(")%.*s\"", (int)strcspn(at + 1, "("), at + 1);
            at = strstr(at, closer) ? strstr(at, closer) + strlen(closer) : at;
        }
    } else if (starts_with(start, "::") || starts_with(start, "->") || starts_with(start, "<<") ||
               (*start && strchr("=!<", *start) && start[1] == '=')) {
        at++;
    }
    return (struct word){start, (size_t)(at - start)};
}
