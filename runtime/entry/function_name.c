#include "entry/function_name.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static size_t length_if_at(const char *at, const char *text)
{
    return strncmp(at, text, strlen(text)) == 0 ? strlen(text) : 0;
}

static bool is_name_byte(char byte)
{
    return byte == '_' || (byte & 0x80) || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Past the bracket that closes the one at `at`. */
static const char *after_brackets(const char *at)
{
    int depth = 0;
    do
        depth += (*at == '<' || *at == '(') - ((*at == '>' && at[-1] != '-') || *at == ')');
    while (*++at && depth);
    return at;
}

/* Up to the parameters, which for a lambda are those of the function around it. What stands before
 * a space, '*' or '&' was the result. */
static void qualified_name(char *name, size_t size, const char *at)
{
    size_t length = 0;
    while (*at && length + 1 < size) {
        bool starts_word = !length || name[length - 1] == ':';
        size_t anonymous =
            length_if_at(at, "(anonymous namespace)::") + length_if_at(at, "{anonymous}::");
        if (anonymous) {
            at += anonymous;
        } else if (starts_word && length_if_at(at, "operator") &&
                   !is_name_byte(at[strlen("operator")])) {
            size_t span = length_if_at(at, "operator()");
            snprintf(name + length, size - length, "%.*s", (int)(span ? span : strcspn(at, "(")),
                     at);
            return;
        } else if (*at == '(' && length && strncmp(name, "decltype", length) != 0) {
            break;
        } else if (*at == '<' || (*at == '(' && at[1] != '*' && at[1] != '&')) {
            at = after_brackets(at);
        } else if (strchr(" *&(", *at)) {
            length = 0;
            at++;
        } else {
            name[length++] = *at++;
        }
    }
    name[length] = '\0';
}

/* The compiler does not say which parts are namespaces. The first is taken for one if it is the
 * library's name, or starts in lower case and has two more after it. */
void nvgen_function_label(char *label, size_t size, const char *lib, const char *function)
{
    qualified_name(label, size, function);
    const char *rest = strstr(label, "::");
    if (!rest)
        return;
    size_t length = (size_t)(rest - label);
    bool is_library = length == strlen(lib) && strncasecmp(label, lib, length) == 0;
    rest += strlen("::");
    if (is_library || (*label >= 'a' && *label <= 'z' && strstr(rest, "::")))
        memmove(label, rest, strlen(rest) + 1);
}
