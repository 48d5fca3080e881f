#include "report/read/labels.h"

#include "base/text.h"

#include <ctype.h>

/* The recorder puts '#' for the digits of names that it has no room for. */
const char *label_alone(const char *name)
{
    for (const char *open = name; ends_with(name, ")") && (open = strchr(open, '(')); open++) {
        const char *end = open + 1;
        while (is_name_byte(*end) || *end == '#')
            end++;
        if (end > open + 1 && *end == '=')
            return copy_bytes(name, (size_t)(open - name));
    }
    return name;
}

static bool is_digit(char byte)
{
    return isdigit((unsigned char)byte);
}

static const char *after_number(const char *at)
{
    if (at[0] == '0' && tolower((unsigned char)at[1]) == 'x' && isxdigit((unsigned char)at[2]))
        return at + 2 + strspn(at + 2, "0123456789abcdefABCDEF");
    while (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        at++;
    if (tolower((unsigned char)*at) == 'e' && (at[1] == '-' || at[1] == '+') && is_digit(at[2]))
        at += 2 + strspn(at + 2, "0123456789");
    return at;
}

/* Whether the text before `at` ends in a file's name: job.py, or Python's <string>. */
static bool follows_file_name(const char *name, const char *at)
{
    const char *extension = at;
    while (extension > name && isalnum((unsigned char)extension[-1]))
        extension--;
    if (extension == at)
        return at > name && at[-1] == '>';
    return extension > name + 1 && extension[-1] == '.' && isalpha((unsigned char)*extension);
}

/* Such a number says which code it is, and does not change from call to call: a source line, as in
 * job.py:10(f) and job.py(10): f, or the number of a C++ lambda, as in {lambda(int)#2}. */
static bool names_code(const char *name, const char *number, const char *end)
{
    if (number == name)
        return false;
    if (number[-1] == '#')
        return *end == '}';
    return (number[-1] == ':' || (number[-1] == '(' && starts_with(end, "):"))) &&
           follows_file_name(name, number - 1);
}

/* Digits in a function's name stay, or conv1d and conv2d, and gzopen and gzopen64, would be one.
 * Without "::" the name was written by hand, and a number that ends a word counts too: step_7. */
const char *group_of(const char *name)
{
    buffer group = {0};
    name = label_alone(name);
    for (const char *at = name; *at;) {
        const char *end = at;
        while (is_name_byte(*end))
            end++;
        const char *number = end;
        while (number > at && is_digit(number[-1]))
            number--;
        bool is_qualified = starts_with(end, "::") || (at - name >= 2 && starts_with(at - 2, "::"));
        if (is_digit(*at) && number == at && names_code(name, at, end)) {
            append_bytes(&group, at, (size_t)(end - at));
            at = end;
        } else if (is_digit(*at) && !is_qualified) {
            if (at > name && at[-1] == '-' && (at - 1 == name || strchr(" =([,", at[-2])))
                group.count--;
            push(&group, '#');
            at = after_number(at);
        } else if (end > at) {
            const char *kept = is_qualified ? end : number;
            append_bytes(&group, at, (size_t)(kept - at));
            append(&group, kept < end ? "#" : "");
            at = end;
        } else {
            push(&group, *at++);
        }
    }
    return text_of(group);
}
