#include "plan/label.h"

#include <ctype.h>

bool is_exact_label(const char *given)
{
    return given && starts_with(given, "::");
}

const char *given_label(const char *library, const char *given)
{
    return is_exact_label(given) ? given + strlen("::") : format("%s::%s", library, given);
}

/* What follows a word break after `length` bytes, or null if there is none there. */
static const char *after_break(const char *name, size_t length)
{
    const char *rest = name + length;
    if (*rest == '_')
        return rest + strspn(rest, "_");
    return isupper((unsigned char)*rest) && !isupper((unsigned char)rest[-1]) ? rest : NULL;
}

static const char *strip_prefix(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    while (length && prefix[length - 1] == '_')
        length--;
    if (!length || strncasecmp(name, prefix, length) != 0)
        return name;
    const char *rest = after_break(name, length);
    return rest && (isalpha((unsigned char)*rest) || (*rest & 0x80)) ? rest : name;
}

const char *c_label(const char *name, const char *prefix, strings handle_types)
{
    name = strip_prefix(name, prefix);
    const char *label = name;
    size_t longest = 0;
    each (type, handle_types) {
        const char *class = strip_prefix(*type, prefix);
        size_t length = strlen(class) - (ends_with(class, "_t") ? strlen("_t") : 0);
        if (length <= longest || strncmp(name, class, length) != 0)
            continue;
        const char *rest = after_break(name, length);
        if (rest && *rest) {
            longest = length;
            label = format("%.*s::%s", (int)length, name, rest);
        }
    }
    return label;
}
