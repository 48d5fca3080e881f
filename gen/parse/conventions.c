#include "parse/conventions.h"

#include "parse/linkage.h"
#include "parse/signature.h"

#include <ctype.h>

/* These answer at once, unless they have a loop of their own. */
static const char accessors[] =
    " size length empty data begin end cbegin cend rbegin rend crbegin crend front back c_str at "
    "capacity max_size has_value extent stride rows cols derived coeff coeffRef operator[] "
    "operator-> ";

static const char standard_helpers[] =
    " get first second value base rank forward move addressof declval swap exchange ref cref "
    "make_pair make_tuple tie operator= min max abs fabs sqrt sqrtf fabsf floor ceil fmin fmax fma "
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

bool has_word(const char *text, const char *list)
{
    for (char word[WORD_SIZE]; next_word(&text, word);)
        if (is_among(list, word))
            return true;
    return false;
}

static bool ends_in_word(const char *text, const char *list)
{
    char word[WORD_SIZE] = "?";
    while (next_word(&text, word))
        continue;
    return is_among(list, word);
}

bool is_accessor_name(const char *name)
{
    return is_among(accessors, name);
}

/* size(), and also outerStride() or leaf_size(). */
bool is_accessor(CXCursor function)
{
    const char *name = name_of(function);
    return clang_getCursorResultType(function).kind != CXType_Void &&
           (is_accessor_name(name) || (ends_in_word(name, " size stride length rows cols ") &&
                                       !parameters_of(function).count));
}

bool is_cheap_elsewhere(const char *name)
{
    return is_accessor_name(name) || is_among(standard_helpers, name) ||
           starts_with(name, "__builtin_") || starts_with(name, "_mm") ||
           starts_with(name, "__atomic_");
}

bool sounds_like_getter(const char *name)
{
    return has_word(name, " get is ");
}

bool handles_element(const char *member)
{
    char verb[WORD_SIZE];
    const char *rest = member;
    return next_word(&rest, verb) && !has_word(rest, " all many batch range ") &&
           !ends_with(rest, "s") &&
           is_among(
               " get set is has contains count find push pop emplace append add insert erase put ",
               verb);
}

bool sounds_parallel(const char *name)
{
    return has_word(name, " parallel launch forall ");
}

bool is_algorithm(const char *name)
{
    return sounds_parallel(name) || ends_with(name, "_if") || ends_with(name, "_of") ||
           has_word(name, " each foreach transform reduce accumulate generate sort qsort bsearch "
                          "scan tabulate nth partition bound ");
}

bool is_iterator(CXCursor class)
{
    bool steps = false, reads = false;
    cursors members = children_of(class);
    each (member, members)
        if (member->kind == CXCursor_CXXMethod) {
            steps |= equal(name_of(*member), "operator++");
            reads |= equal(name_of(*member), "operator*");
        }
    return (steps && reads) || ends_in_word(name_of(class), " iterator ");
}

/* What stands before the name, as it is written. */
static const char *head_of(struct parser *parser, CXCursor definition)
{
    unsigned name;
    const struct file *file = file_at(parser, clang_getCursorLocation(definition), &name);
    unsigned start = file ? extent_in(parser, file, definition).start : 0;
    /* A macro that is empty here is no part of the definition's extent. */
    while (start && !strchr(";{}:/#)", file->text[start - 1]))
        start--;
    return start ? text_between(file, start, name) : "";
}

/* As the macros of portability layers do, whose definitions are not in scope. */
static bool names_device(const char *word)
{
    return !strpbrk(word, "abcdefghijklmnopqrstuvwxyz") &&
           (ends_with(word, "_FUNCTION") || ends_with(word, "HOST_DEVICE"));
}

static bool mentions_any(const char *code, const struct map *names)
{
    strings words = split(code, " \t\r\n*&<>(),:");
    each (word, words)
        if (map_get(names, *word) || names_device(*word))
            return true;
    return false;
}

struct map device_macros(const struct parser *parser)
{
    strings names = {0}, values = {0};
    each (file, parser->file_list)
        for (const char *at = (*file)->text;
             (*file)->source.in_scope && (at = strstr(at, "define")); at++) {
            const char *name = at + strlen("define"), *end = name += strspn(name, " \t");
            while (is_name_byte(*end))
                end++;
            if (!isblank((unsigned char)name[-1]) || !isblank((unsigned char)*end))
                continue;
            push(&names, copy_bytes(name, (size_t)(end - name)));
            push(&values, copy_bytes(end, strcspn(end, "\n")));
        }
    struct map found = {0};
    map_add(&found, "__device__");
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < names.count; i++)
            changed |= mentions_any(values.items[i], &found) && map_add(&found, names.items[i]);
    }
    return found;
}

bool is_marked_with(struct parser *parser, CXCursor definition, const struct map *macros)
{
    return mentions_any(head_of(parser, definition), macros);
}

bool is_forced_inline(struct parser *parser, CXCursor definition)
{
    const char *head = head_of(parser, definition);
    if (strcasestr(head, "forceinline") ||
        (strcasestr(head, "inline") && has_word(head, " always force strong ")))
        return true;
    return (clang_Cursor_hasAttrs(definition) || definition.kind == CXCursor_FunctionTemplate) &&
           strstr(printed_head(definition), "always_inline");
}

bool is_for_device(CXCursor function)
{
    return device_obstacle(function) || has_child(function, CXCursor_AnnotateAttr, "cuda_device");
}
