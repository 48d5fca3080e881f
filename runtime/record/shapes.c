/* Digits in a function's name stay, or conv1d and conv2d, and gzopen and gzopen64, would be one.
 * Without "::" the name was written by hand, and a number that ends a word counts too: step_7. */
#include "shapes.h"

#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static const char *after_word(const char *at)
{
    while (is_letter(*at) || is_digit(*at) || *at == '_' || *at == '$' ||
           (unsigned char)*at >= 0x80)
        at++;
    return at;
}

const char *shape_values_at(const char *name)
{
    for (const char *open = strchr(name, '('); open; open = strchr(open + 1, '(')) {
        const char *end = after_word(open + 1);
        if (end > open + 1 && *end == '=')
            return end[strlen(end) - 1] == ')' ? end + 1 : NULL;
    }
    return NULL;
}

static const char *after_number(const char *at)
{
    size_t hexadecimal =
        at[0] == '0' && (at[1] | ' ') == 'x' ? strspn(at + 2, DIGITS "abcdefABCDEF") : 0;
    if (hexadecimal)
        return at + 2 + hexadecimal;
    while (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        at++;
    if ((*at | ' ') == 'e' && (at[1] == '-' || at[1] == '+') && is_digit(at[2]))
        at += 2 + strspn(at + 2, DIGITS);
    return at;
}

/* Whether the text before `at` ends in a file's name: job.py, or Python's <string>. */
static bool follows_file_name(const char *name, const char *at)
{
    const char *extension = at;
    while (extension > name && (is_letter(extension[-1]) || is_digit(extension[-1])))
        extension--;
    if (extension == at)
        return at > name && at[-1] == '>';
    return extension > name + 1 && extension[-1] == '.' && is_letter(*extension);
}

/* Such a word says which code it is, and does not change from call to call: part of a qualified
 * name, a source line, as in job.py:10(f) and job.py(10): f, or the number in {lambda(int)#2}. */
static bool names_code(const char *name, const char *word, const char *end)
{
    if (strncmp(end, "::", 2) == 0 || (word - name >= 2 && strncmp(word - 2, "::", 2) == 0))
        return true;
    if (word == name || word + strspn(word, DIGITS) != end)
        return false;
    if (word[-1] == '#')
        return *end == '}';
    return (word[-1] == ':' || (word[-1] == '(' && strncmp(end, "):", 2) == 0)) &&
           follows_file_name(name, word - 1);
}

const char *shape_next_number(const char *name, const char *at, const char **end)
{
    for (; *at; at = *end > at ? *end : at + 1) {
        const char *number = *end = after_word(at);
        while (number > at && is_digit(number[-1]))
            number--;
        if (*end == at || names_code(name, at, *end))
            continue;
        if (is_digit(*at)) {
            *end = after_number(at);
            return at > name && at[-1] == '-' && (at - 1 == name || strchr(" =([,", at[-2]))
                       ? at - 1
                       : at;
        }
        if (number < *end)
            return number;
    }
    return *end = at;
}

static char *put(char *at, const char *limit, const char *text, size_t length)
{
    size_t room = (size_t)(limit - at);
    return mempcpy(at, text, length < room ? length : room);
}

void shape_of(const char *name, char *shape, size_t size)
{
    const char *limit = shape + size - 1, *values = shape_values_at(name);
    if (values)
        shape = put(put(shape, limit, name, (size_t)(values - name)), limit, "#)", 2);
    for (const char *at = name, *end; !values && *at; at = end) {
        const char *number = shape_next_number(name, at, &end);
        shape = put(put(shape, limit, at, (size_t)(number - at)), limit, "#", number < end);
    }
    *shape = '\0';
}
