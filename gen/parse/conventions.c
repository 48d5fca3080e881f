/* The bodies of the standard library and of other libraries are not read, so their functions go by
 * their names, which those libraries fix. No name that is declared in scope is ever looked at here:
 * users must be able to rename their own code and keep their guards. */
#include "parse/conventions.h"

#include "parse/signature.h"

#include <ctype.h>

/* These answer at once. */
static const char cheap_functions[] =
    " size length empty data begin end cbegin cend rbegin rend crbegin crend front back c_str at "
    "capacity max_size has_value extent stride "
    "get first second value base rank forward move addressof declval swap exchange ref cref "
    "make_pair make_tuple tie min max abs fabs sqrt sqrtf fabsf floor ceil fmin fmax fma "
    "sin cos tan exp log pow isnan isinf isfinite epsilon lowest infinity real imag conj "
    "__errno_location ";

static bool is_among(const char *list, const char *name)
{
    return is_listed(list, name, strlen(name));
}

enum { WORD_SIZE = 32 };

/* Takes the next word of snake_case or CamelCase, in lower case. False after the last. */
static bool next_word(const char **text, char word[WORD_SIZE])
{
    const char *at = *text;
    while (*at && !isalpha((unsigned char)*at))
        at++;
    size_t length = 0;
    for (; isalpha((unsigned char)*at) && length + 1 < WORD_SIZE; at++) {
        if (length && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            break;
        word[length++] = (char)tolower((unsigned char)*at);
    }
    if (length)
        word[length] = '\0';
    *text = at;
    return length;
}

/* The list has a space on both sides of each word. */
static bool has_word(const char *text, const char *list)
{
    for (char word[WORD_SIZE]; next_word(&text, word);)
        if (is_among(list, word))
            return true;
    return false;
}

static bool is_cheap(const char *name)
{
    return is_among(cheap_functions, name) || is_operator_name(name) ||
           starts_with(name, "__builtin_") || starts_with(name, "_mm") ||
           starts_with(name, "__atomic_");
}

static bool is_parallel(const char *name)
{
    return has_word(name, " parallel launch forall ");
}

static bool is_arithmetic(CXCursor function)
{
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorResultType(function)).kind;
    bool is_real = kind >= CXType_Float && kind <= CXType_LongDouble;
    return is_real && !strpbrk(take(clang_getTypeSpelling(clang_getCursorType(function))), "*&");
}

unsigned char size_elsewhere(CXCursor function, bool is_system)
{
    const char *name = name_of(function);
    if (is_parallel(name))
        return IN_PARALLEL;
    if (!is_system)
        return PER_ELEMENT;
    bool is_member = is_class(clang_getCursorSemanticParent(function));
    if (is_cheap(name) || is_arithmetic(function) || (is_member && has_word(name, " get is ")) ||
        (function_kind(function) == CXCursor_Constructor && !parameters_of(function).count))
        return 0;
    return is_member || starts_with(name, "str") || starts_with(name, "mem") ||
                   ends_with(name, "alloc") || equal(name, "free")
               ? FEW_TIMES
               : PER_ELEMENT;
}
